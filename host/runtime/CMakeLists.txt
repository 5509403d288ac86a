target_include_directories(tessera SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_sources(tessera PRIVATE
  buffer.cpp checksum.cpp device.cpp element.cpp error.cpp fiber.cpp format.cpp free_memory.cpp batched_launch.cpp
  matrix.cpp queue.cpp graph_cache.cpp resolve.cpp scratch_file.cpp source.cpp spill_store.cpp thread_pool.cpp
  trace.cpp uploader.cpp workers.cpp)
target_compile_definitions(tessera PRIVATE TESSERA_VERSION="${PROJECT_VERSION}")

if(TESSERA_HAS_CUDA)
  target_sources(tessera PRIVATE gpu_cuda.cpp gpu_graph.cpp gpu_launch.cpp gpu_memory.cpp gpu_probe.cu gpu_scope.cpp)
  list(JOIN CMAKE_CUDA_ARCHITECTURES ", " architectures)
  set_source_files_properties(gpu_cuda.cpp TARGET_DIRECTORY tessera PROPERTIES
    COMPILE_DEFINITIONS TESSERA_GPU_ARCHITECTURES="${architectures}")
else()
  target_sources(tessera PRIVATE gpu_absent.cpp)
endif()
