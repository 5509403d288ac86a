find_package(ZLIB REQUIRED)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)

target_sources(tessera PRIVATE
  columns.cpp convert.cpp file_source.cpp formats.cpp input_stream.cpp nd_array.cpp output_file.cpp rows.cpp
  parts.cpp spill.cpp table_reader.cpp table_writer.cpp
  bin.cpp idx.cpp image.cpp npy.cpp vecs.cpp
  text/cell.cpp text/dialect.cpp text/layout.cpp text/pieces.cpp text/reader.cpp text/rows.cpp
  text/shares.cpp text/writer.cpp)
target_link_libraries(tessera PRIVATE ZLIB::ZLIB)
target_include_directories(tessera SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(tessera PRIVATE ${STB_LIBRARY})
