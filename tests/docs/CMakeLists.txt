find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set(host ${CMAKE_CURRENT_BINARY_DIR}/host_pages.cpp)
set(device ${CMAKE_CURRENT_BINARY_DIR}/device_pages.cu)
add_custom_command(OUTPUT ${host} ${device} DEPENDS blocks.py ${pages} COMMENT "Collecting the manual's code"
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/blocks.py ${host} ${device} ${pages})

tessera_add_tests(manual_tests givens.cpp ${host})
if(TESSERA_HAS_CUDA)
  target_sources(manual_tests PRIVATE ${device})
endif()
# An example may show a value and not use it.
target_compile_options(manual_tests PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-O0;-Wno-unused>" "$<$<COMPILE_LANGUAGE:CUDA>:--diag-suppress=177,550>")
if(TARGET tessera::mpi)
  target_link_libraries(manual_tests PRIVATE tessera_mpi)
  target_compile_definitions(manual_tests PRIVATE TESSERA_HAS_MPI)
endif()
set_property(SOURCE givens.cpp PROPERTY COMPILE_DEFINITIONS TESSERA_HAS_HDF5=$<BOOL:${TESSERA_HAS_HDF5}>)

add_test(NAME Manual.PerformancePageIsCurrent
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/benchmarks/performance_page.py --check)
add_test(NAME Layers.FollowTheTable COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/layers/check.py)

if(TESSERA_HAS_CUDA)
  add_library(nvtx_printer MODULE nvtx_printer.cpp)
  target_include_directories(nvtx_printer SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  add_test(NAME Profiler.SeesThePhasesOfAFit COMMAND manual_tests --gtest_filter=Manual.Readme)
  set_tests_properties(Profiler.SeesThePhasesOfAFit PROPERTIES
    ENVIRONMENT NVTX_INJECTION64_PATH=$<TARGET_FILE:nvtx_printer>
    PASS_REGULAR_EXPRESSION "\\(fit\\(survey\\)\\(seed.*\\(refine.*\\(iteration\\)\\(deliver labels\\)\\)")
endif()
