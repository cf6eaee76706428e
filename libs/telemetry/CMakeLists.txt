wilco_skip_if_client_only()
find_library(PROMETHEUS_CORE_LIBRARY prometheus-cpp-core REQUIRED)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.75)
wilco_library(wilco_telemetry
  PUBLIC wilco_model spdlog::spdlog ${PROMETHEUS_CORE_LIBRARY} Threads::Threads
  PRIVATE wilco_posix nlohmann_json::nlohmann_json PkgConfig::microhttpd)
