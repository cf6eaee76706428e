file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wilco_c SHARED ${sources})
add_library(wilco::c ALIAS wilco_c)
target_include_directories(wilco_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(wilco_c PRIVATE wilco_sdk wilco_model)
target_compile_definitions(wilco_c PRIVATE WILCO_BUILDING_C_API)
set_target_properties(wilco_c PROPERTIES
  OUTPUT_NAME wilco EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# A module that is left out keeps its functions, which then say so. Its header is needed either way.
foreach(module IN LISTS WILCO_ALL_MODULES)
  string(TOUPPER ${module} upper)
  target_include_directories(wilco_c PRIVATE ../${module}/include)
  target_link_libraries(wilco_c PRIVATE $<TARGET_NAME_IF_EXISTS:wilco_${module}>)
  target_compile_definitions(wilco_c PRIVATE WILCO_HAS_${upper}=$<TARGET_EXISTS:wilco_${module}>)
endforeach()

if(WIN32)
  set_target_properties(wilco_c PROPERTIES PREFIX "")
  # From this list, Visual C++ makes an import library of its own kind.
  target_link_options(wilco_c PRIVATE LINKER:--output-def,${PROJECT_BINARY_DIR}/wilco.def)
elseif(NOT APPLE)
  # Hidden visibility leaves the standard library's templates exported. The library is never
  # unloaded, because libuv's threads for looking up names outlive every client.
  target_link_options(wilco_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
  set_target_properties(wilco_c PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  wilco_link_runtime_statically(wilco_c)
endif()
