add_subdirectory(world)
add_subdirectory(fleet)
add_subdirectory(clients)
wilco_test(wilco_sim_tests wilco_sim)
