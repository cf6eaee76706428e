wilco_skip_if_client_only()
wilco_library(wilco_relay_control_link PUBLIC wilco_model wilco_config PRIVATE wilco_rpc spdlog::spdlog)
