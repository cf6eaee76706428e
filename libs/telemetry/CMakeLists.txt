wilco_skip_if_client_only()
find_library(PROMETHEUS_CORE_LIBRARY prometheus-cpp-core REQUIRED)
find_library(CIVETWEB_LIBRARY civetweb REQUIRED)
wilco_library(wilco_telemetry
  PUBLIC wilco_model spdlog::spdlog ${PROMETHEUS_CORE_LIBRARY}
  PRIVATE nlohmann_json::nlohmann_json ${CIVETWEB_LIBRARY})
