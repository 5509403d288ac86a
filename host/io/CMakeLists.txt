find_package(ZLIB REQUIRED)

target_sources(tessera PRIVATE
  columns.cpp convert.cpp file_source.cpp formats.cpp input_stream.cpp nd_array.cpp output_file.cpp rows.cpp
  parts.cpp spill.cpp table_reader.cpp table_writer.cpp
  bin.cpp idx.cpp npy.cpp vecs.cpp
  text/cell.cpp text/dialect.cpp text/layout.cpp text/pieces.cpp text/reader.cpp text/rows.cpp
  text/shares.cpp text/writer.cpp)
target_link_libraries(tessera PRIVATE ZLIB::ZLIB)
add_subdirectory(sequence)
