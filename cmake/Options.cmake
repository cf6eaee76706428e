find_package(PkgConfig REQUIRED)

# Inside another project, wilco::game is there if its libraries are, so that a game's client needs no option.
set(client_only ${WIN32})
if(NOT PROJECT_IS_TOP_LEVEL AND NOT DEFINED WILCO_CLIENT_ONLY)
  pkg_check_modules(wilco_game_libraries QUIET grpc++ protobuf yaml-cpp)
  find_program(protoc protoc NO_CACHE)
  find_package(CLI11 QUIET)
  if(NOT (wilco_game_libraries_FOUND AND protoc AND CLI11_FOUND))
    message(STATUS "wilco::game is left out: it needs gRPC, Protocol Buffers with protoc, yaml-cpp and CLI11")
    set(client_only ON)
  endif()
endif()

option(WILCO_CLIENT_ONLY "Build only what needs no gRPC: the SDK and its clients" ${client_only})
option(WILCO_PROGRAMS "Build the programs, and not only the libraries" ${PROJECT_IS_TOP_LEVEL})
option(WILCO_INSTALL "Make the install rules" ${PROJECT_IS_TOP_LEVEL})
option(WILCO_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WILCO_FUZZ "Link the fuzz targets with libFuzzer (Clang only)" OFF)
set(WILCO_SANITIZE "" CACHE STRING "The value of -fsanitize")
set(WILCO_MODULES found CACHE STRING "The SDK's optional modules: a list, none, or found for all that can be built")
set(WILCO_LIBRARIES_ROOT ${PROJECT_SOURCE_DIR}/build/deps/native CACHE PATH
  "Where scripts/lib/libraries.sh built the audio libraries, or nothing for the system's")

set(WILCO_ALL_MODULES files settings stations devices)
foreach(module IN LISTS WILCO_MODULES)
  if(NOT module IN_LIST WILCO_ALL_MODULES AND NOT WILCO_MODULES MATCHES "^(found|none)$")
    message(FATAL_ERROR "WILCO_MODULES is found, none, or a list from \"${WILCO_ALL_MODULES}\"; "
                        "not \"${WILCO_MODULES}\"")
  endif()
endforeach()
