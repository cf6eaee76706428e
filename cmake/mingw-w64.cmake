# The toolchain for 64-bit Windows. Libraries are looked for only in CMAKE_FIND_ROOT_PATH, which the caller sets.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
# GCC 15 or later: the one that `scripts/install windows` fetched, or else the system's.
set(wilco_tools ${CMAKE_CURRENT_LIST_DIR}/../build/tools/bin)
find_program(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc HINTS ${wilco_tools} REQUIRED)
find_program(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++ HINTS ${wilco_tools} REQUIRED)
find_program(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres HINTS ${wilco_tools} REQUIRED)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_FIND_ROOT_PATH)
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_FIND_ROOT_PATH}/lib/pkgconfig)
set(ENV{PKG_CONFIG_PATH} "")
set(PKG_CONFIG_ARGN --static)
set(OPENSSL_USE_STATIC_LIBS ON)
set(CMAKE_CXX_FLAGS_INIT -DYAML_CPP_STATIC_DEFINE)

# So that nothing needs the compiler's own DLLs.
set(CMAKE_EXE_LINKER_FLAGS "-static" CACHE STRING "")
set(CMAKE_SHARED_LINKER_FLAGS "-static" CACHE STRING "")
