wilco_skip_if_client_only()
wilco_library(wilco_posix PUBLIC wilco_model)
