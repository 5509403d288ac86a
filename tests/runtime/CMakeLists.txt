tessera_add_tests(runtime_tests element_test.cpp free_memory_test.cpp matrix_test.cpp)
