target_sources(tessera PRIVATE
  byte_order.cpp columns.cpp convert.cpp deflate.cpp file_source.cpp foreign.cpp formats.cpp input_stream.cpp nd_array.cpp
  output_file.cpp parts.cpp rows.cpp spill.cpp table_reader.cpp table_writer.cpp write_lock.cpp
  bin.cpp idx.cpp image.cpp npy.cpp vecs.cpp
  text/cell.cpp text/dialect.cpp text/layout.cpp text/pieces.cpp text/reader.cpp text/rows.cpp
  text/counters.cpp text/decimal.cpp text/first_line.cpp text/header.cpp text/lines.cpp
  text/shares.cpp text/writer.cpp)
target_include_directories(tessera SYSTEM PRIVATE ${ISAL_INCLUDE_DIR})
add_subdirectory(sequence)

if(TESSERA_HAS_IMAGES)
  target_include_directories(tessera SYSTEM PRIVATE ${STB_INCLUDE_DIR})
  set_source_files_properties(image.cpp TARGET_DIRECTORY tessera PROPERTIES COMPILE_DEFINITIONS TESSERA_HAS_STB)
endif()
if(TESSERA_HAS_HDF5)
  target_sources(tessera PRIVATE hdf5/library.cpp hdf5/reader.cpp hdf5/writer.cpp)
else()
  target_sources(tessera PRIVATE hdf5/absent.cpp)
endif()
