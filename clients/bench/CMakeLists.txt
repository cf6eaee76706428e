wilco_skip_if_client_only()
wilco_add_folders(clients/bench/*)
wilco_program(wilco-bench wilco_bench_audio wilco_bench_control wilco_bench_fanout wilco_bench_scale)
add_dependencies(wilco-bench wilco-relay wilco-control)
