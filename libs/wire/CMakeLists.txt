wilco_library(wilco_wire PUBLIC wilco_model wilco_crypto)
