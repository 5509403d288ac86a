find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# One test program. Its tests are listed when ctest starts, so that it sees the GPUs of that run.
function(tessera_add_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE tessera_private GTest::gmock GTest::gtest_main rapidcheck)
  # Optimising GoogleTest's macros takes far longer than running them.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

add_subdirectory(docs)
add_subdirectory(runtime)
add_subdirectory(io)
add_subdirectory(kmeans)
add_subdirectory(array)
add_subdirectory(gpu)
add_subdirectory(cli)
add_subdirectory(ranks)
add_subdirectory(mahout)
add_subdirectory(whole)
foreach(program IN ITEMS array_tests cli_tests io_tests job_tests kmeans_tests mahout_tests mishap_tests
                         runtime_tests whole_tests)
  tessera_compile_by_folder(${program})
endforeach()

# package/check builds these elsewhere. The target only tells the linter how they compile.
add_library(package_sources OBJECT EXCLUDE_FROM_ALL package/beside_others.cpp package/core.cpp package/other_library.cpp)
target_link_libraries(package_sources PRIVATE tessera::tessera)
if(TARGET tessera::mpi)
  target_sources(package_sources PRIVATE package/ranks.cpp)
  target_link_libraries(package_sources PRIVATE tessera::mpi)
endif()

# package/check links the program and the manual's code with the shared libraries, which hide all that is private.
add_executable(shared_program EXCLUDE_FROM_ALL $<TARGET_OBJECTS:tessera_cli> $<TARGET_OBJECTS:tessera_plot>)
add_executable(shared_manual EXCLUDE_FROM_ALL $<TARGET_OBJECTS:manual_tests>)
target_link_libraries(shared_manual PRIVATE GTest::gmock GTest::gtest_main $<TARGET_NAME_IF_EXISTS:tessera_mpi_shared>)
foreach(program IN ITEMS shared_program shared_manual)
  target_link_libraries(${program} PRIVATE tessera_formats_shared $<$<BOOL:${TESSERA_HAS_CUDA}>:CUDA::cudart>)
  set_target_properties(${program} PROPERTIES LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
