wilco_library(wilco_dsp PUBLIC wilco_model PRIVATE PkgConfig::speexdsp)
