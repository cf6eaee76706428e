wilco_library(wilco_bench_audio
  PUBLIC CLI11::CLI11
  PRIVATE wilco_bench_common wilco_bench_fanout wilco::sdk wilco::files wilco_acoustics wilco_capture wilco_playout
          wilco_session PkgConfig::opus PkgConfig::speexdsp)
