tessera_add_tests(runtime_tests element_test.cpp free_memory_test.cpp matrix_test.cpp)
if(TESSERA_HAS_CUDA)
  target_sources(runtime_tests PRIVATE ecosystem_test.cu)
endif()
