# The audio libraries: the static ones that scripts/lib/libraries.sh has built, or else the system's. Either way
# the target is PkgConfig::NAME. WILCO_BUNDLED_LIBRARIES lists the former, which an installed SDK must carry.

# Building them later makes CMake run again.
file(GLOB bundled_archives CONFIGURE_DEPENDS ${WILCO_LIBRARIES_ROOT}/lib/*.a)
set(WILCO_BUNDLED_LIBRARIES "")

# wilco_audio_library(NAME INCLUDE_FOLDER [REQUIRED | QUIET])
function(wilco_audio_library name include_folder)
  set(archive ${WILCO_LIBRARIES_ROOT}/lib/lib${name}.a)
  if(NOT WILCO_LIBRARIES_ROOT OR NOT EXISTS ${archive})
    pkg_check_modules(${name} ${ARGN} IMPORTED_TARGET ${name})
    return()
  endif()
  # An enclosing project may have found the system's copy under the same name.
  if(TARGET PkgConfig::${name})
    message(STATUS "Wilco uses the enclosing project's ${name}")
    return()
  endif()
  add_library(PkgConfig::${name} STATIC IMPORTED)
  set_target_properties(PkgConfig::${name} PROPERTIES
    IMPORTED_LOCATION ${archive} INTERFACE_INCLUDE_DIRECTORIES ${WILCO_LIBRARIES_ROOT}/${include_folder})
  set(WILCO_BUNDLED_LIBRARIES ${WILCO_BUNDLED_LIBRARIES} ${name} PARENT_SCOPE)
endfunction()

wilco_audio_library(opus include/opus REQUIRED)
wilco_audio_library(speexdsp include REQUIRED)
wilco_audio_library(renamenoise include QUIET)

if(WILCO_LIBRARIES_ROOT AND NOT bundled_archives)
  message(WARNING "${WILCO_LIBRARIES_ROOT} has no audio libraries, so the system's are used. They may lack the neural "
                  "noise filter and Opus's deep concealment. To get both, run\n"
                  "  ${PROJECT_SOURCE_DIR}/scripts/lib/libraries.sh native DIR\n"
                  "and configure with -DWILCO_LIBRARIES_ROOT=DIR. Set it to nothing to keep the system's.")
endif()
