# Each .cpp file here is a program, wilco-bench-NAME, that runs a part of WebRTC for wilco-bench. They are apart from
# it because scripts/lib/webrtc.sh's WebRTC needs a newer C library than the system may have, and brings its own.
set(webrtc ${PROJECT_SOURCE_DIR}/build/deps/webrtc/usr)
set(webrtc_lib ${webrtc}/lib/${CMAKE_LIBRARY_ARCHITECTURE})
file(GLOB loader CONFIGURE_DEPENDS ${webrtc_lib}/ld-linux*.so.?)
if(NOT loader OR WILCO_SANITIZE OR WILCO_FUZZ)
  return()
endif()

set(abseil strings strings_internal base raw_logging_internal throw_delegate int128)
list(TRANSFORM abseil REPLACE ".+" "${webrtc_lib}/libabsl_\\0.a")
set(runtime libstdc++.so.6 libm.so.6 libc.so.6)
list(TRANSFORM runtime PREPEND ${webrtc_lib}/)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  set(program wilco-bench-${name})
  add_executable(${program} ${source})
  target_include_directories(${program} SYSTEM PRIVATE ${webrtc}/include ${webrtc}/include/tg_owt)
  set_target_properties(${program} PROPERTIES CXX_STANDARD 20)  # This WebRTC's headers are not valid C++23.
  target_compile_definitions(${program} PRIVATE WEBRTC_POSIX WEBRTC_LINUX NDEBUG)
  target_link_libraries(${program} PRIVATE
    wilco_base ${webrtc_lib}/libtg_owt.a ${abseil} PkgConfig::opus ${runtime} ${loader})
  # The older kind of search path also serves what those libraries load.
  target_link_options(${program} PRIVATE
    LINKER:--gc-sections,--disable-new-dtags,-rpath,${webrtc_lib},--dynamic-linker,${loader})
  set_property(GLOBAL APPEND PROPERTY WILCO_WEBRTC_PROGRAMS ${program})
endforeach()
