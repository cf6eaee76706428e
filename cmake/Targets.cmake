# One folder is one target, made of the folder's .cpp files. Includes are written from the project's root.

add_library(wilco_base INTERFACE)
target_include_directories(wilco_base INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/libs/model/include)
target_compile_definitions(wilco_base INTERFACE WILCO_VERSION="${PROJECT_VERSION}")

# Adds each folder that matches a pattern and has a CMakeLists.txt. Inside another project, only what that
# project links is built.
function(wilco_add_folders)
  set(on_demand "")
  if(NOT (PROJECT_IS_TOP_LEVEL OR WILCO_PROGRAMS OR WILCO_TESTS OR WILCO_INSTALL))
    set(on_demand EXCLUDE_FROM_ALL)
  endif()
  foreach(pattern IN LISTS ARGN)
    file(GLOB lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern}/CMakeLists.txt)
    foreach(list IN LISTS lists)
      cmake_path(GET list PARENT_PATH folder)
      add_subdirectory(${folder} ${on_demand})
    endforeach()
  endforeach()
endfunction()

# First line of a folder that needs gRPC or a server's libraries.
macro(wilco_skip_if_client_only)
  if(WILCO_CLIENT_ONLY)
    return()
  endif()
endmacro()

# wilco_library(NAME [PUBLIC libs...] [PRIVATE libs...]): every .cpp file but main.cpp.
function(wilco_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC wilco_base ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# wilco_program(NAME libs...): every .cpp file.
function(wilco_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE wilco_base ${ARGN})
endfunction()

# First line of a folder of the relay that the SDK's tests run in their own process.
macro(wilco_skip_if_client_only_without_tests)
  if(WILCO_CLIENT_ONLY AND NOT (WILCO_TESTS AND LINUX))
    return()
  endif()
endmacro()
