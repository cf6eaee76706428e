# This folder is also a project of its own: copy it anywhere, and it builds against an installed Wilco.
cmake_minimum_required(VERSION 4.4)
project(wilco_examples LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(wilco 0.2 REQUIRED COMPONENTS c OPTIONAL_COMPONENTS sdk files)
elseif(NOT TARGET wilco::files)
  return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(hello-c hello.c)
target_link_libraries(hello-c PRIVATE wilco::c)

if(NOT TARGET wilco::files)
  message(STATUS "The C++ examples are left out: they need wilco::sdk and wilco::files")
  return()
endif()

add_executable(hello-cpp hello.cpp)
target_link_libraries(hello-cpp PRIVATE wilco::sdk wilco::files)

find_package(nlohmann_json QUIET)
if(nlohmann_json_FOUND)
  add_executable(recorder recorder.cpp)
  target_link_libraries(recorder PRIVATE wilco::sdk wilco::files nlohmann_json::nlohmann_json)
else()
  message(STATUS "The recorder example is left out: it needs nlohmann_json")
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(espeak QUIET IMPORTED_TARGET espeak-ng)
if(espeak_FOUND)
  add_executable(atc atc.cpp)
  target_link_libraries(atc PRIVATE wilco::sdk PkgConfig::espeak)
else()
  message(STATUS "The atc example is left out: it needs eSpeak NG")
endif()
