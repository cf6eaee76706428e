wilco_fuzzer(playout_fuzzer wilco_playout wilco_mix)
wilco_fuzzer(settings_fuzzer wilco::settings)
