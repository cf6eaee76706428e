pkg_check_modules(desktop_libraries IMPORTED_TARGET sdl2 imgui gl fontconfig freetype2)
if(NOT (desktop_libraries_FOUND AND TARGET wilco_devices AND TARGET wilco_settings AND TARGET wilco_stations))
  message(STATUS "wilco-radio is left out: it needs Dear ImGui, OpenGL, fontconfig and all of the SDK")
  return()
endif()
wilco_program(wilco-radio wilco::devices wilco::settings wilco::stations CLI11::CLI11 fmt::fmt
              PkgConfig::desktop_libraries ${CMAKE_DL_LIBS})
