# Chooses nvcc and the GPUs to compile for. Sets TESSERA_HAS_CUDA, and TESSERA_CARRIES_CUDART if the runtime lies in
# the build folder, so that what is installed must take a copy along.
set(TESSERA_HAS_CUDA OFF)
set(TESSERA_CARRIES_CUDART OFF)
if(NOT TESSERA_CUDA)
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/cuda_wheels.cmake)

# The first that takes GCC 16 and C++23.
set(oldest_nvcc 13.4)

function(tessera_version_of nvcc out)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner)
  string(REGEX MATCH "release ([0-9.]+)" _ "${banner}")
  set(${out} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

# This machine's GPUs from Turing on, as CMake names them. Only 90a has wgmma.
execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE listed ERROR_QUIET)
string(REGEX MATCHALL "(7\\.5|[89]\\.[0-9]|1[0-9]\\.[0-9])" own_gpus "${listed}")
list(REMOVE_DUPLICATES own_gpus)
list(TRANSFORM own_gpus REPLACE "\\." "")
list(TRANSFORM own_gpus REPLACE "^90$" 90a)

if(NOT CMAKE_CUDA_COMPILER AND DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER $ENV{CUDACXX})
endif()
if(NOT CMAKE_CUDA_COMPILER)
  find_program(own_nvcc nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin NO_CACHE)
  if(NOT own_nvcc AND NOT own_gpus AND NOT TESSERA_PORTABLE)
    message(STATUS "tessera: there is neither nvcc nor a GPU, so this build is CPU-only")
    return()
  endif()
  tessera_version_of(${own_nvcc} version)
  if(version VERSION_LESS oldest_nvcc)
    set(own_nvcc ${TESSERA_WHEEL_TOOLKIT}/bin/nvcc)
  endif()
  set(CMAKE_CUDA_COMPILER ${own_nvcc} CACHE FILEPATH "nvcc" FORCE)
endif()
if(CMAKE_CUDA_COMPILER STREQUAL ${TESSERA_WHEEL_TOOLKIT}/bin/nvcc)
  tessera_fetch_cuda()
  set(TESSERA_CARRIES_CUDART ON)
endif()
tessera_version_of(${CMAKE_CUDA_COMPILER} version)
if(version VERSION_LESS oldest_nvcc)
  message(FATAL_ERROR " tessera needs nvcc ${oldest_nvcc} or later, but ${CMAKE_CUDA_COMPILER} is ${version}")
endif()

# A parent project that enables CUDA and names no GPU gets nvcc's default, 75, which is nobody's choice.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES OR (NOT PROJECT_IS_TOP_LEVEL AND CMAKE_CUDA_ARCHITECTURES STREQUAL 75))
  if(own_gpus AND NOT TESSERA_PORTABLE)
    set(CMAKE_CUDA_ARCHITECTURES ${own_gpus})
  elseif(TESSERA_DEVELOPER AND NOT TESSERA_PORTABLE)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-virtual 90a-virtual) # a simulator runs PTX
  else()
    # A driver runs a newer toolkit's machine code, but refuses its PTX.
    set(CMAKE_CUDA_ARCHITECTURES 75 80 90a 100-real 120-real)
  endif()
endif()

if(NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
set(CMAKE_CUDA_STANDARD 23)
enable_language(CUDA)
# Left alone, CMake prefers a runtime in the system's folders to the one beside nvcc.
find_library(CUDA_CUDART cudart HINTS ${CMAKE_CUDA_COMPILER_LIBRARY_ROOT} PATH_SUFFIXES lib64 lib)
find_package(CUDAToolkit QUIET REQUIRED)
set(TESSERA_HAS_CUDA ON)
