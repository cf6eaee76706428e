wilco_library(wilco_crypto PUBLIC wilco_model PRIVATE OpenSSL::Crypto)
