wilco_library(wilco_playout PUBLIC wilco_dsp PRIVATE PkgConfig::opus)
