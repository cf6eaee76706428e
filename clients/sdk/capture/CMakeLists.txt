wilco_library(wilco_capture PUBLIC wilco_dsp PRIVATE PkgConfig::opus PkgConfig::speexdsp)

# The archive is preferred: few systems have RNNoise, so what is built must carry it.
find_path(rnnoise_include rnnoise.h HINTS ${WILCO_RNNOISE_ROOT}/include NO_CACHE)
find_library(rnnoise_library NAMES librnnoise.a rnnoise
  HINTS ${WILCO_RNNOISE_ROOT}/lib ${WILCO_RNNOISE_ROOT}/lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_CACHE)
if(rnnoise_include AND rnnoise_library)
  message(STATUS "Noise filter: RNNoise, ${rnnoise_library}")
  target_include_directories(wilco_capture SYSTEM PRIVATE ${rnnoise_include})
  target_link_libraries(wilco_capture PRIVATE ${rnnoise_library})
  target_compile_definitions(wilco_capture PRIVATE WILCO_HAVE_RNNOISE)
  set_property(GLOBAL PROPERTY WILCO_RNNOISE_LIBRARY ${rnnoise_library})
  set_property(GLOBAL PROPERTY WILCO_RNNOISE_LICENCE ${rnnoise_include}/../share/doc/librnnoise-dev/copyright)
elseif(WIN32)
  message(STATUS "Noise filter: speexdsp")
else()
  message(WARNING "RNNoise was not found, so the noise filter is speexdsp's weaker one. To get it on Debian, run\n"
                  "  ${PROJECT_SOURCE_DIR}/scripts/lib/rnnoise.sh DIR\n"
                  "and configure again with -DWILCO_RNNOISE_ROOT=DIR/rnnoise/usr.")
endif()
