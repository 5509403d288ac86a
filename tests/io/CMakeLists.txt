find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

tessera_add_tests(io_tests
  array_formats_test.cpp binary_test.cpp deflate_test.cpp foreign_test.cpp parts_test.cpp round_trip_test.cpp
  sample_files_test.cpp saved_tables_test.cpp source_test.cpp text_columns_test.cpp text_rows_test.cpp text_test.cpp)
target_link_libraries(io_tests PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_options(io_tests PRIVATE -O0)
target_compile_definitions(io_tests PRIVATE WITH_HDF5=$<TARGET_EXISTS:PkgConfig::tessera_hdf5>)
if(TESSERA_HAS_IMAGES)
  target_sources(io_tests PRIVATE image_test.cpp)
  target_link_libraries(io_tests PRIVATE JPEG::JPEG)
endif()
if(TARGET PkgConfig::tessera_hdf5)
  target_sources(io_tests PRIVATE hdf5_conventions_test.cpp hdf5_test.cpp)
  target_link_libraries(io_tests PRIVATE PkgConfig::tessera_hdf5)
endif()
