wilco_library(wilco_dsp PUBLIC wilco_model PRIVATE PkgConfig::speexdsp)
target_compile_options(wilco_dsp PRIVATE -ftree-vectorize)
