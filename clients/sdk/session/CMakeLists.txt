# A core: no clock, thread or socket. It defines the value types of the public headers.
wilco_library(wilco_session PUBLIC wilco_capture wilco_playout wilco_mix wilco_link)
target_include_directories(wilco_session PUBLIC ../api/include)
