# It replaces malloc, as the sanitizers do.
if(NOT WILCO_SANITIZE)
  wilco_test(wilco_relay_tests wilco_test_support wilco_transport wilco_relay_xdp ${CMAKE_DL_LIBS})
  set_target_properties(wilco_relay_tests PROPERTIES ENABLE_EXPORTS ON)
endif()
