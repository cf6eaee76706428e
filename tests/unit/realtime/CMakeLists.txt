# It replaces malloc, as sanitizers do.
if(NOT WILCO_SANITIZE)
  wilco_test(wilco_realtime_tests wilco::sdk wilco_test_signals wilco_test_support ${CMAKE_DL_LIBS})
  set_target_properties(wilco_realtime_tests PROPERTIES ENABLE_EXPORTS ON)
endif()
