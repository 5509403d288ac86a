set(steps accumulate assign_direct assign_screened measure merge move_centers round sample seed survey)

list(TRANSFORM steps REPLACE ".+" "cpu/\\0.cpp" OUTPUT_VARIABLE cpu_steps)
target_sources(tessera PRIVATE backend.cpp common/label_sort.cpp ${cpu_steps} cpu/distance_table.cpp
               cpu/row_order.cpp cpu/skipping.cpp cpu/twins.cpp)
# Highway has each of these include itself.
tessera_compile_alone(tessera ${cpu_steps} cpu/distance_table.cpp)

if(TESSERA_HAS_CUDA)
  list(TRANSFORM steps REPLACE ".+" "cuda/\\0.cu" OUTPUT_VARIABLE cuda_steps)
  target_sources(tessera PRIVATE ${cuda_steps} cuda/assign_tiled.cu cuda/order.cu cuda/pooled.cu
                 cuda/pooled_memory.cu cuda/recheck.cu cuda/screen_guard.cu cuda/screen_mma.cu cuda/screen_wgmma.cu
                 cuda/self_test.cu cuda/skipping.cu cuda/sort.cu cuda/tuning.cpp)
  # A GPU loads a unit at its first launch, and only Hopper needs these two.
  tessera_compile_alone(tessera cuda/screen_wgmma.cu cuda/self_test.cu)
endif()
