wilco_library(wilco_mix PUBLIC wilco_dsp)
