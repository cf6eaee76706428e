wilco_library(wilco_test_signals PUBLIC wilco_acoustics wilco_dsp wilco::files)
