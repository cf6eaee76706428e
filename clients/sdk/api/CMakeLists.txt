wilco_public_library(sdk "The client SDK, for C++"
  PRIVATE wilco_session wilco_transport wilco_loop
  NEEDS libuv opus speexdsp libcrypto fmt)
