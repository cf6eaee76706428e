wilco_library(wilco_bench_control PUBLIC CLI11::CLI11 PRIVATE wilco_bench_common wilco_rpc)
