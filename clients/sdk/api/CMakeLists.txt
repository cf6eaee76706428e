wilco_public_library(sdk "The client SDK, for C++"
  PRIVATE wilco_capture wilco_playout wilco_mix wilco_transport wilco_link wilco_loop
  NEEDS libuv opus speexdsp libcrypto fmt)
