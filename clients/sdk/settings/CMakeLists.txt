wilco_library(wilco_settings PUBLIC wilco_sdk PRIVATE wilco_model PkgConfig::uv yaml-cpp)
target_include_directories(wilco_settings PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
add_library(wilco::settings ALIAS wilco_settings)
