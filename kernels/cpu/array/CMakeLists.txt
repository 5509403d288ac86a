set(sources median.cpp passes.cpp transpose.cpp)
target_sources(tessera PRIVATE ${sources})

# Each target costs compile time, so these kernels keep to AVX-512, AVX2 and plain code.
set(unused "HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV")
set_source_files_properties(${sources} TARGET_DIRECTORY tessera PROPERTIES
  COMPILE_OPTIONS "-UHWY_DISABLED_TARGETS;-DHWY_DISABLED_TARGETS=(${unused})")
