wilco_library(wilco_transport PUBLIC wilco_link wilco_loop PRIVATE OpenSSL::Crypto)
