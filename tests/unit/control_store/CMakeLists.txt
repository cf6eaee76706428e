wilco_skip_if_client_only()
wilco_test(wilco_control_store_tests wilco_control_store soci_core ${CMAKE_DL_LIBS})
target_compile_definitions(wilco_control_store_tests PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
