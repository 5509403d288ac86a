tessera_add_tests(runtime_tests element_test.cpp matrix_test.cpp)
