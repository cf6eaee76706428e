wilco_test(wilco_settings_tests wilco::settings)
