find_package(ZLIB REQUIRED)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)

target_sources(tessera PRIVATE
  columns.cpp convert.cpp formats.cpp input_file.cpp nd_array.cpp output_file.cpp table.cpp
  bin.cpp idx.cpp image.cpp npy.cpp vecs.cpp
  text/cell.cpp text/dialect.cpp text/layout.cpp text/reader.cpp text/rows.cpp text/writer.cpp)
target_link_libraries(tessera PRIVATE ZLIB::ZLIB)
target_include_directories(tessera SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(tessera PRIVATE ${STB_LIBRARY})
