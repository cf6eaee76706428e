wilco_library(wilco_sdk PRIVATE wilco_capture wilco_playout wilco_mix wilco_transport wilco_link wilco_loop)
target_include_directories(wilco_sdk PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(wilco_sdk PUBLIC cxx_std_20)
add_library(wilco::sdk ALIAS wilco_sdk)
