target_sources(tessera PRIVATE backend.cpp)
tessera_add_folders(tessera common/kmeans cpu/kmeans)
# Highway has each of these include itself.
set(simd accumulate assign_direct assign_screened distance_table inertia merge move_centers round sample seed validate)
list(TRANSFORM simd REPLACE ".+" "cpu/kmeans/\\0.cpp")
tessera_compile_alone(tessera ${simd})

if(TESSERA_HAS_CUDA)
  file(GLOB kernels CONFIGURE_DEPENDS cuda/kmeans/*.cu)
  target_sources(tessera PRIVATE ${kernels} cuda/kmeans/tuning.cpp)
  # A GPU loads a unit at its first launch, and only Hopper needs these two.
  tessera_compile_alone(tessera cuda/kmeans/screen_wgmma.cu cuda/kmeans/self_test.cu)
endif()
