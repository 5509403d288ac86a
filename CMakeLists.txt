cmake_minimum_required(VERSION 3.25)
project(tessera VERSION 0.1.0 DESCRIPTION "Exact k-means on CPUs and GPUs" LANGUAGES CXX)

option(TESSERA_CUDA "Build the CUDA back end if nvcc is found" ON)
option(TESSERA_DEVELOPER "Build the tests, samples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TESSERA_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/cuda.cmake)
include(cmake/flags.cmake)

find_package(fmt REQUIRED)
find_package(hwy 1.0.3 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# What tessera's own sources compile with, tests included. Users of the library see none of it.
add_library(tessera_internal INTERFACE)
target_include_directories(tessera_internal INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(tessera_internal INTERFACE fmt::fmt hwy::hwy OpenMP::OpenMP_CXX)
if(TESSERA_HAS_CUDA)
  target_link_libraries(tessera_internal INTERFACE CUDA::cudart)
  target_compile_definitions(tessera_internal INTERFACE TESSERA_HAS_CUDA)
endif()

add_library(tessera)
add_library(tessera::tessera ALIAS tessera)
target_compile_features(tessera PUBLIC cxx_std_20)
target_include_directories(tessera PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(tessera PRIVATE tessera_internal)

add_subdirectory(host/runtime)
add_subdirectory(kernels)
add_subdirectory(host/io)
add_subdirectory(host/kmeans)
add_subdirectory(host/mahout)
add_subdirectory(host/cli)

if(TESSERA_DEVELOPER)
  enable_testing()
  add_subdirectory(samples)
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
