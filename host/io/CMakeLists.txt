find_package(ZLIB REQUIRED)

target_sources(tessera PRIVATE
  columns.cpp convert.cpp formats.cpp input_file.cpp nd_array.cpp output_file.cpp table.cpp
  bin.cpp idx.cpp npy.cpp vecs.cpp
  text/cell.cpp text/dialect.cpp text/layout.cpp text/reader.cpp text/rows.cpp text/writer.cpp)
target_link_libraries(tessera PRIVATE ZLIB::ZLIB)
add_subdirectory(sequence)
