target_sources(tessera PRIVATE buffer.cpp device.cpp element.cpp matrix.cpp queue.cpp)
target_compile_definitions(tessera PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")

# Debian's Highway leaves the target with VNNI out unless asked.
target_compile_definitions(tessera_internal INTERFACE HWY_WANT_AVX3_DL)

if(TESSERA_HAS_CUDA)
  target_sources(tessera PRIVATE gpu_cuda.cpp)
else()
  target_sources(tessera PRIVATE gpu_absent.cpp)
endif()
