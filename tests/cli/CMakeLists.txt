find_package(nlohmann_json REQUIRED)

tessera_add_tests(cli_tests clustering_test.cpp files_test.cpp streaming_test.cpp)
target_link_libraries(cli_tests PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(cli_tests PRIVATE -O0)
target_compile_definitions(cli_tests PRIVATE TESSERA_BINARY="$<TARGET_FILE:tessera_cli>")
add_dependencies(cli_tests tessera_cli)
