tessera_add_folders(tessera . filters map sharded views)
tessera_add_folders(tessera_formats file)

# Users' kernels may be lambdas and call constexpr functions such as std::max. A call to other host code is an
# error, where nvcc would warn and make a kernel that skips it.
set(TESSERA_USER_CUDA_FLAGS --extended-lambda --expt-relaxed-constexpr -Werror=cross-execution-space-call
    CACHE INTERNAL "")
target_compile_options(tessera PUBLIC "$<$<COMPILE_LANGUAGE:CUDA>:${TESSERA_USER_CUDA_FLAGS}>")

# Adds .cu files that hold one source for both back ends. Without CUDA they are plain C++.
function(tessera_add_portable_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(NOT TESSERA_HAS_CUDA)
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  endif()
endfunction()

add_subdirectory(${PROJECT_SOURCE_DIR}/kernels/common/array kernels/common)
add_subdirectory(${PROJECT_SOURCE_DIR}/kernels/cpu/array kernels/cpu)
add_subdirectory(${PROJECT_SOURCE_DIR}/kernels/cuda/array kernels/cuda)
