find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

tessera_add_tests(cli_tests arrays_test.cpp bombs_test.cpp check_test.cpp clustering_test.cpp files_test.cpp
  killed_test.cpp methods_test.cpp model_test.cpp outputs_test.cpp plot_test.cpp stored_test.cpp streaming_test.cpp)
target_link_libraries(cli_tests PRIVATE tessera_plot nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_options(cli_tests PRIVATE -O0)
target_compile_definitions(cli_tests PRIVATE TESSERA_BINARY="$<TARGET_FILE:tessera_cli>"
  TESSERA_STORED="${PROJECT_SOURCE_DIR}/tests/stored" WITH_HDF5=$<TARGET_EXISTS:PkgConfig::tessera_hdf5>)
add_dependencies(cli_tests tessera_cli)
if(TARGET PkgConfig::tessera_hdf5)
  target_sources(cli_tests PRIVATE hdf5_test.cpp)
  target_link_libraries(cli_tests PRIVATE PkgConfig::tessera_hdf5)
endif()
