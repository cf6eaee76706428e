wilco_skip_if_client_only()
find_library(GRPC_REFLECTION_LIBRARY grpc++_reflection REQUIRED)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
wilco_program(wilco-control wilco_control_store wilco_rpc wilco_config wilco_telemetry OpenSSL::Crypto
  PkgConfig::systemd ${GRPC_REFLECTION_LIBRARY})
set_target_properties(wilco-control PROPERTIES UNITY_BUILD_BATCH_SIZE 14)
