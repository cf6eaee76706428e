find_package(GTest REQUIRED)
include(GoogleTest)

# wilco_test(NAME libs...): a GoogleTest program of the folder's .cpp files.
function(wilco_test name)
  wilco_program(${name} GTest::gmock GTest::gtest_main ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  # Tests are mostly macros, which take long to optimise and gain nothing from it.
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O0>)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

add_custom_target(fuzzers)

# wilco_fuzzer(NAME libs...): NAME.cpp, which defines LLVMFuzzerTestOneInput. Without WILCO_FUZZ it is
# only compiled, so that it cannot rot.
function(wilco_fuzzer name)
  if(WILCO_FUZZ)
    add_executable(${name} ${name}.cpp)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz-bin)
    add_dependencies(fuzzers ${name})
  else()
    add_library(${name} OBJECT ${name}.cpp)
    target_compile_options(${name} PRIVATE -O0)
  endif()
  target_link_libraries(${name} PRIVATE wilco_base ${ARGN})
endfunction()
