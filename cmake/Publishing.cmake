# The libraries that other projects link. They see the folder's include/, and none of Wilco's insides.

# wilco_public_library(NAME DESCRIPTION [PUBLIC libs...] [PRIVATE libs...] [NEEDS pkg-config names...]):
# wilco::NAME. NEEDS is what its installed archive must be linked with.
function(wilco_public_library name description)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "PUBLIC;PRIVATE;NEEDS")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(wilco_${name} STATIC ${sources})
  add_library(wilco::${name} ALIAS wilco_${name})
  target_link_libraries(wilco_${name} PUBLIC ${arg_PUBLIC} PRIVATE wilco_base ${arg_PRIVATE})
  target_include_directories(wilco_${name} PUBLIC include ${PROJECT_SOURCE_DIR}/libs/model/include)
  target_compile_features(wilco_${name} PUBLIC cxx_std_20)
  set_target_properties(wilco_${name} PROPERTIES WILCO_DESCRIPTION "${description}" WILCO_NEEDS "${arg_NEEDS}")
  set_property(GLOBAL APPEND PROPERTY WILCO_PUBLIC_LIBRARIES ${name})
endfunction()

# wilco_module(NAME DESCRIPTION NEEDS pkg-config names... [PRIVATE libs...]): an optional part of the SDK.
function(wilco_module name description)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "PRIVATE;NEEDS")
  if(name IN_LIST WILCO_MODULES)
    set(required REQUIRED)
  elseif(WILCO_MODULES STREQUAL found)
    set(required "")
  else()
    return()
  endif()
  pkg_check_modules(wilco_${name}_needs ${required} IMPORTED_TARGET ${arg_NEEDS})
  if(NOT wilco_${name}_needs_FOUND)
    list(JOIN arg_NEEDS ", " needs)
    message(WARNING "wilco::${name} is left out: it needs ${needs}. Set WILCO_MODULES to choose the modules.")
    return()
  endif()
  wilco_public_library(${name} "${description}"
    PUBLIC wilco_sdk PRIVATE ${arg_PRIVATE} PkgConfig::wilco_${name}_needs NEEDS ${arg_NEEDS})
endfunction()
