cmake_minimum_required(VERSION 3.25)
project(wilco VERSION 0.1.0 DESCRIPTION "Self-hosted radio voice for multiplayer games" LANGUAGES C CXX)

option(WILCO_CLIENT_ONLY "Build only what needs no gRPC: the SDK and its clients" OFF)
option(WILCO_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WILCO_FUZZ "Link the fuzz targets with libFuzzer (Clang only)" OFF)
set(WILCO_SANITIZE "" CACHE STRING "The value of -fsanitize")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Compiler)
include(Dependencies)
include(Targets)

wilco_add_folders(protos libs/* services/*/* clients/sdk/* clients/*)

if(WILCO_TESTS)
  enable_testing()
  include(Testing)
  wilco_add_folders(tests/* tests/unit/* tests/fuzz/*)
endif()
