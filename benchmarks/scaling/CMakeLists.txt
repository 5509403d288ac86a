if(TARGET tessera::mpi)
  add_executable(scaling_benchmark scaling_benchmark.cpp)
  target_link_libraries(scaling_benchmark PRIVATE tessera_mpi tessera_internal)
  add_test(NAME benchmarks.scaling
           COMMAND ${PROJECT_SOURCE_DIR}/tests/ranks/mpirun -n 2 $<TARGET_FILE:scaling_benchmark> 400 8 4 2)
  set_tests_properties(benchmarks.scaling PROPERTIES PASS_REGULAR_EXPRESSION "strong +2 +400 .*weak +2 +800 ")
endif()
