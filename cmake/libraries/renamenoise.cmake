# scripts/lib/libraries.sh builds ReNameNoise, Mumble's fork of RNNoise, with this.
cmake_minimum_required(VERSION 4.4)
project(renamenoise C)

add_library(renamenoise STATIC
  src/denoise.c src/pitch.c src/renamenoise_fft.c src/renamenoise_lpc.c src/rnn.c src/rnn_data.c)
target_include_directories(renamenoise PRIVATE include)
target_compile_definitions(renamenoise PRIVATE RENAMENOISE_BUILD RENAMENOISE_EXPORT=)
target_compile_options(renamenoise PRIVATE -O3)
set_target_properties(renamenoise PROPERTIES C_VISIBILITY_PRESET hidden)

install(TARGETS renamenoise)
install(FILES include/renamenoise.h TYPE INCLUDE)
