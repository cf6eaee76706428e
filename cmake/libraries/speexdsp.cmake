# scripts/lib/libraries.sh builds speexdsp with this. The choices are those of its configure script.
cmake_minimum_required(VERSION 4.4)
project(speexdsp C)

set(INCLUDE_STDINT "#include <stdint.h>")
set(SIZE16 int16_t)
set(USIZE16 uint16_t)
set(SIZE32 int32_t)
set(USIZE32 uint32_t)
configure_file(include/speex/speexdsp_config_types.h.in ${PROJECT_SOURCE_DIR}/include/speex/speexdsp_config_types.h)

set(sources buffer fftwrap filterbank jitter mdf preprocess resample scal smallft)
list(TRANSFORM sources REPLACE ".+" "libspeexdsp/\\0.c")
add_library(speexdsp STATIC ${sources})
target_include_directories(speexdsp PRIVATE include)
target_compile_definitions(speexdsp PRIVATE EXPORT= FLOATING_POINT USE_SMALLFT VAR_ARRAYS)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_definitions(speexdsp PRIVATE USE_SSE USE_SSE2)
endif()
set_target_properties(speexdsp PROPERTIES C_VISIBILITY_PRESET hidden)

install(TARGETS speexdsp)
install(DIRECTORY include/speex TYPE INCLUDE FILES_MATCHING PATTERN *.h)
