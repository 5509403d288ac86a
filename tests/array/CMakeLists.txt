find_package(ZLIB REQUIRED)

tessera_add_tests(array_tests chunk_test.cpp file_test.cpp filter_test.cpp plain_compiler_test.cpp
                  statistics_test.cpp view_test.cpp)
tessera_add_portable_sources(array_tests map_test.cu)
target_include_directories(array_tests SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(array_tests PRIVATE ZLIB::ZLIB ${STB_LIBRARY})
