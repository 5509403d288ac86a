tessera_add_tests(whole_tests
  combinations_test.cpp hard_inputs_test.cpp process_test.cpp refusals_test.cpp route.cpp
  ../kmeans/oracle.cpp ../kmeans/rows.cpp)
if(TESSERA_HAS_CUDA AND NCCL_INCLUDE_DIR)
  set_source_files_properties(route.cpp PROPERTIES COMPILE_DEFINITIONS TESSERA_HAS_NCCL)
endif()

# A program of its own, since it replaces the allocation functions.
tessera_add_tests(mishap_tests
  failing_heap.cpp mishaps_test.cpp ../kmeans/oracle.cpp ../kmeans/rows.cpp)
