add_subdirectory(world)
wilco_test(wilco_sim_tests wilco_sim)
