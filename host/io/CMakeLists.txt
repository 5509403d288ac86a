target_sources(tessera PRIVATE
  byte_order.cpp columns.cpp convert.cpp deflate.cpp file_source.cpp foreign.cpp formats.cpp input_stream.cpp nd_array.cpp
  output_file.cpp parts.cpp rows.cpp spill.cpp table_reader.cpp table_writer.cpp write_lock.cpp
  bin.cpp idx.cpp npy.cpp vecs.cpp
  text/cell.cpp text/dialect.cpp text/layout.cpp text/pieces.cpp text/reader.cpp text/rows.cpp
  text/counters.cpp text/decimal.cpp text/first_line.cpp text/header.cpp text/lines.cpp
  text/shares.cpp text/writer.cpp)
target_include_directories(tessera SYSTEM PRIVATE ${ISAL_INCLUDE_DIR})
add_subdirectory(hdf5)
add_subdirectory(image)
add_subdirectory(sequence)
