wilco_library(wilco_bench_fanout PUBLIC CLI11::CLI11 PRIVATE wilco_bench_common wilco_link wilco_rpc OpenSSL::SSL)
