pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile)
wilco_test(wilco_sdk_tests wilco::sdk wilco::settings wilco_test_signals wilco_test_support PkgConfig::sndfile)
