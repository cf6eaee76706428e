wilco_skip_if_client_only()
find_package(OpenSSL 3 REQUIRED COMPONENTS SSL)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
wilco_program(wilco-control wilco_control_store wilco_rpc wilco_config wilco_telemetry wilco_loop
  OpenSSL::SSL PkgConfig::systemd)
set_target_properties(wilco-control PROPERTIES UNITY_BUILD_BATCH_SIZE 12)
