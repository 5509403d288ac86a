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
add_subdirectory(sequence)

option(TESSERA_HDF5 "Read and write HDF5 if its library is found" ON)
find_package(PkgConfig)
if(TESSERA_HDF5 AND PKG_CONFIG_FOUND)
  pkg_check_modules(HDF5 IMPORTED_TARGET GLOBAL hdf5>=1.10.7)
endif()
if(TARGET PkgConfig::HDF5)
  target_sources(tessera PRIVATE hdf5/library.cpp hdf5/reader.cpp hdf5/writer.cpp)
  target_link_libraries(tessera PRIVATE PkgConfig::HDF5)
else()
  target_sources(tessera PRIVATE hdf5/absent.cpp)
endif()
