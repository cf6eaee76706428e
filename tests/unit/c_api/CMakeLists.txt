wilco_test(wilco_c_api_tests wilco::c wilco_test_signals wilco_test_support)
