wilco_library(wilco_acoustics PUBLIC wilco_dsp)
target_compile_options(wilco_acoustics PRIVATE -ftree-vectorize)
