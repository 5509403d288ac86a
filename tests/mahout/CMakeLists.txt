find_package(ZLIB REQUIRED)

tessera_add_tests(mahout_tests command_test.cpp recorded_runs_test.cpp sequence_test.cpp)
target_link_libraries(mahout_tests PRIVATE ZLIB::ZLIB)
target_compile_options(mahout_tests PRIVATE -O0)
target_compile_definitions(mahout_tests PRIVATE TESSERA_BINARY="$<TARGET_FILE:tessera_cli>")
add_dependencies(mahout_tests tessera_cli)
