set(sources median.cpp passes.cpp transpose.cpp)
target_sources(tessera PRIVATE ${sources})

# These kernels gain nothing from the other x86 targets, and each target costs compile time.
set_source_files_properties(${sources} TARGET_DIRECTORY tessera PROPERTIES
  COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL)")
