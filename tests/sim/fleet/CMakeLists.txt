wilco_skip_if_client_only()
wilco_test(wilco_fleet_sim_tests wilco_sim wilco_oracle)
# Unlike other tests, it spends its time in its own code.
target_compile_options(wilco_fleet_sim_tests PRIVATE -O1)
