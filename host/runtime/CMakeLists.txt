target_include_directories(tessera SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_sources(tessera PRIVATE
  buffer.cpp checksum.cpp device.cpp element.cpp fiber.cpp free_memory.cpp launch_pool.cpp matrix.cpp queue.cpp
  replay.cpp resolve.cpp scratch_file.cpp source.cpp trace.cpp uploader.cpp workers.cpp)
target_compile_definitions(tessera PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")

# Highway 1.0 leaves out the target with VNNI unless asked. The kernels keep vectors in arrays, which
# scalable targets forbid, and SSSE3 without SSE4 is too rare to compile for.
target_compile_definitions(tessera_internal INTERFACE HWY_WANT_AVX3_DL
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

if(TESSERA_HAS_CUDA)
  target_sources(tessera PRIVATE gpu_cuda.cpp gpu_graph.cpp gpu_launch.cpp)
else()
  target_sources(tessera PRIVATE gpu_absent.cpp)
endif()
