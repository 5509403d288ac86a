set(sources median.cpp passes.cpp transpose.cpp)
target_sources(tessera PRIVATE indices.cpp ${sources})
set_source_files_properties(${sources} TARGET_DIRECTORY tessera PROPERTIES
  COMPILE_OPTIONS "-UHWY_DISABLED_TARGETS;-DHWY_DISABLED_TARGETS=(${TESSERA_UNUSED_ARRAY_SIMD})")
