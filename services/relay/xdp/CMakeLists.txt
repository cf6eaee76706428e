wilco_skip_if_client_only_without_tests()
pkg_check_modules(xdp REQUIRED IMPORTED_TARGET libxdp libmnl)
wilco_library(wilco_relay_xdp PUBLIC wilco_relay_io PkgConfig::xdp)
