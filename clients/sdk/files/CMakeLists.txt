pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile)
wilco_library(wilco_files PUBLIC wilco_sdk PRIVATE wilco_model PkgConfig::sndfile)
target_include_directories(wilco_files PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
add_library(wilco::files ALIAS wilco_files)
