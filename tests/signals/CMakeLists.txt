wilco_library(wilco_test_signals PUBLIC wilco_dsp wilco::files)
