# A project of its own, since libFuzzer needs clang. tests/fuzz/run builds and runs it.
cmake_minimum_required(VERSION 4.4)
project(tessera_fuzz LANGUAGES CXX)

find_package(ZLIB REQUIRED)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
                    -D_GLIBCXX_ASSERTIONS)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
file(GLOB sources CONFIGURE_DEPENDS ${root}/host/io/*.cpp ${root}/host/io/table/*.cpp ${root}/host/io/formats/*.cpp
     ${root}/host/io/formats/text/*.cpp ${root}/host/io/formats/sequence/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(file_source|table_writer|output_files|folder_switch)\\.cpp$")
foreach(name IN ITEMS io/formats/hdf5/absent io/formats/image/absent io/formats/image/orientation
                      io/formats/image/png_writer kmeans/model/checkpoint_format points/center_matrix mahout/writables runtime/atomic_file
                      runtime/buffer runtime/checksum runtime/element runtime/error runtime/format runtime/free_memory
                      runtime/gpu_absent runtime/matrix runtime/scratch_file runtime/spill_store runtime/workers)
  list(APPEND sources ${root}/host/${name}.cpp)
endforeach()

add_library(parsers STATIC ${sources} harness.cpp platform.cpp)
target_include_directories(parsers PUBLIC ${root} ${root}/include)
target_link_libraries(parsers PUBLIC ZLIB::ZLIB isal xxhash)
target_link_options(parsers PUBLIC -fsanitize=fuzzer,address,undefined)
set_source_files_properties(${root}/host/runtime/spill_store.cpp ${root}/host/io/input_stream.cpp PROPERTIES
  COMPILE_DEFINITIONS "mmap=heap_mmap;mremap=heap_mremap;munmap=heap_munmap")

foreach(parser IN ITEMS checkpoint exif idx npy sequence text vectors)
  add_executable(${parser} ${parser}.cpp)
  target_link_libraries(${parser} PRIVATE parsers)
endforeach()
