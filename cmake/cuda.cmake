# Enables CUDA when it is wanted and nvcc exists, and sets TESSERA_HAS_CUDA.
set(TESSERA_HAS_CUDA OFF)
if(NOT TESSERA_CUDA)
  return()
endif()

find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "tessera: no nvcc, so this build is CPU-only")
  return()
endif()

# Machine code for A100 and H100; the driver compiles the PTX for every other GPU from Turing on.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80 90a)
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)

include(${CMAKE_CURRENT_LIST_DIR}/cuda_dialect.cmake)
set(CMAKE_CUDA_STANDARD 20)
set(TESSERA_HAS_CUDA ON)
