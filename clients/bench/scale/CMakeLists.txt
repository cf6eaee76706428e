wilco_library(wilco_bench_scale PUBLIC CLI11::CLI11 PRIVATE wilco_bench_common wilco_bench_fanout wilco_link wilco_rpc
  wilco::sdk wilco::settings wilco::c)
add_dependencies(wilco_bench_scale wilcoctl)
