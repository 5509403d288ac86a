find_package(ZLIB REQUIRED)

target_sources(tessera PRIVATE input_file.cpp nd_array.cpp npy.cpp output_file.cpp)
target_link_libraries(tessera PRIVATE ZLIB::ZLIB)
