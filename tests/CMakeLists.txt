find_package(GTest REQUIRED)
include(GoogleTest)

# The time goes into compiling the tests, not into their own code.
add_compile_options(-O0)

add_library(test_support STATIC support/main.cpp support/system/${system}.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC base GTest::gmock)

# One test program per folder, linked with the layer it tests. support/ holds shared fakes and data/ the fixtures.
function(add_suite folder)
  string(REPLACE "/" "_" name ${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  target_compile_definitions(${name}_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
  target_link_libraries(${name}_tests PRIVATE test_support ${name} ${ARGN})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

foreach(folder base math engine algo device ibdwt/plan ibdwt/tables ibdwt/gpu ibdwt/batch ibdwt/chip ibdwt/tune tf gimps
               store run queue status app)
  add_suite(${folder})
endforeach()
add_suite(work machine ibdwt_tune)
add_suite(machine ibdwt_tune)

# Each file of fuzz/ is a libFuzzer target of that name. Other builds only compile them, so that they cannot rot.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  if(NIGHTJAR_FUZZ)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})
  endif()
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE app)
endforeach()

# These tests run the binary itself, with a kernel cache of their own.
add_dependencies(app_tests nightjar)
target_compile_definitions(app_tests PRIVATE NIGHTJAR_BINARY="$<TARGET_FILE:nightjar>"
                                             TEST_CACHE="${CMAKE_CURRENT_BINARY_DIR}/cache")

if(WIN32)
  return()
endif()

# For scripts/offline-kernels.
add_executable(card_kernels offline/card_kernels.cpp offline/compilers.cpp)
target_include_directories(card_kernels PRIVATE .)
target_link_libraries(card_kernels PRIVATE ibdwt_tune)

# Small plans in the Oclgrind simulator, which reports by text and not by status. The fused carry's mail is a race in
# global memory by design. Oclgrind cannot run what LLVM makes of `restrict`.
find_program(OCLGRIND oclgrind REQUIRED)
add_executable(simulated_kernels oclgrind/simulated_kernels.cpp)
target_link_libraries(simulated_kernels PRIVATE ibdwt_chip)
foreach(path_and_race "conforming;data race" "fused;race at local")
  list(POP_FRONT path_and_race path race)
  add_test(NAME Oclgrind.${path} COMMAND ${OCLGRIND} --data-races --uniform-writes --max-errors 1000000 --build-options
                                         -Drestrict= $<TARGET_FILE:simulated_kernels> ${path})
  set_tests_properties(Oclgrind.${path} PROPERTIES FAIL_REGULAR_EXPRESSION "${race};Invalid ;divergence;FATAL")
endforeach()
