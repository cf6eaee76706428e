# Lets what is built run on a system whose own C++ runtime is older than the compiler's, as Debian's is.
#
# Programs carry libstdc++ as a shared library, so that they and the system's C++ libraries (gRPC, SOCI) share one
# runtime. libwilco.so cannot do that, because its host may have loaded the system's copy first. It links its own.

# The path of the compiler's libstdc++.so.6, or nothing if the system's will do.
set(WILCO_CXX_RUNTIME "")
if(LINUX AND CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT WILCO_SANITIZE)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(REAL_PATH ${runtime} runtime)
  if(EXISTS ${runtime} AND NOT runtime MATCHES "^(/usr)?/lib(64)?/")
    set(WILCO_CXX_RUNTIME ${runtime})
  endif()
endif()

# The compiler that scripts/lib/toolchain.sh sets up adds its own folder to every run path, unless it is given this.
set(WILCO_NO_RUNTIME_PATH -DNO_RUNTIME_PATH)

if(WILCO_CXX_RUNTIME)
  set(copy ${PROJECT_BINARY_DIR}/runtime/libstdc++.so.6)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/runtime-notice.txt.in ${PROJECT_BINARY_DIR}/runtime/NOTICE @ONLY)
  if(${WILCO_CXX_RUNTIME} IS_NEWER_THAN ${copy})
    execute_process(COMMAND ${CMAKE_STRIP} --strip-unneeded -o ${copy} ${WILCO_CXX_RUNTIME} COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()

function(wilco_link_runtime_statically library)
  if(WILCO_CXX_RUNTIME)
    target_link_options(${library} PRIVATE -static-libstdc++ ${WILCO_NO_RUNTIME_PATH})
  endif()
endfunction()

# Each component has a copy of its own, so that each package can be installed alone.
function(wilco_install_runtime component program)
  if(WILCO_CXX_RUNTIME)
    set(folder wilco-${component})
    file(RELATIVE_PATH from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/${folder})
    target_link_options(${program} PRIVATE ${WILCO_NO_RUNTIME_PATH})
    set_property(TARGET ${program} APPEND PROPERTY BUILD_RPATH ${PROJECT_BINARY_DIR}/runtime)
    set_property(TARGET ${program} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${from_programs})
    install(DIRECTORY ${PROJECT_BINARY_DIR}/runtime/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/${folder} COMPONENT ${component})
  endif()
endfunction()
