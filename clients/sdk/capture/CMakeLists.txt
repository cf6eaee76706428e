wilco_library(wilco_capture PUBLIC wilco_dsp PRIVATE PkgConfig::opus PkgConfig::speexdsp)

# scripts/lib/rnnoise.sh unpacks it there on systems that have no package.
set(unpacked ${PROJECT_SOURCE_DIR}/build/deps/rnnoise/usr)
find_path(WILCO_RNNOISE_INCLUDE_DIR rnnoise.h HINTS ${unpacked}/include)
find_library(WILCO_RNNOISE_LIBRARY rnnoise HINTS ${unpacked}/lib/${CMAKE_LIBRARY_ARCHITECTURE})
if(WILCO_RNNOISE_INCLUDE_DIR AND WILCO_RNNOISE_LIBRARY)
  message(STATUS "Noise filter: RNNoise, ${WILCO_RNNOISE_LIBRARY}")
  target_include_directories(wilco_capture SYSTEM PRIVATE ${WILCO_RNNOISE_INCLUDE_DIR})
  target_link_libraries(wilco_capture PRIVATE ${WILCO_RNNOISE_LIBRARY})
  target_compile_definitions(wilco_capture PRIVATE WILCO_HAVE_RNNOISE)
else()
  message(WARNING "RNNoise was not found, so the noise filter is speexdsp's weaker one. "
                  "To get it, run: scripts/lib/rnnoise.sh build/deps")
endif()
