add_subdirectory(world)
add_subdirectory(fleet)
wilco_test(wilco_sim_tests wilco_sim)
