find_package(benchmark REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(kmeans_benchmark kmeans_benchmark.cpp)
target_link_libraries(kmeans_benchmark PRIVATE
  tessera tessera_internal benchmark::benchmark nlohmann_json::nlohmann_json)
target_compile_definitions(kmeans_benchmark PRIVATE TESSERA_SHAPES="${CMAKE_CURRENT_SOURCE_DIR}/shapes.json")

add_executable(feature_benchmark feature_benchmark.cpp)
target_link_libraries(feature_benchmark PRIVATE tessera tessera_internal benchmark::benchmark)

add_subdirectory(array)
add_subdirectory(scaling)
if(TESSERA_HAS_CUDA)
  add_executable(gpu_sweep gpu_sweep.cpp)
  target_link_libraries(gpu_sweep PRIVATE tessera tessera_internal nlohmann_json::nlohmann_json)
  target_compile_definitions(gpu_sweep PRIVATE TESSERA_SHAPES="${CMAKE_CURRENT_SOURCE_DIR}/shapes.json")
endif()
