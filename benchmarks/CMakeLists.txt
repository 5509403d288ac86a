find_package(benchmark REQUIRED)
find_package(nlohmann_json REQUIRED)

# The programs hold their shapes, so that they run on other machines.
file(READ shapes.json shapes)
file(CONFIGURE OUTPUT shapes.hpp CONTENT "inline constexpr char shapes_json[] = R\"(@shapes@)\";" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS shapes.json)
include_directories(SYSTEM ${CMAKE_CURRENT_BINARY_DIR})

add_executable(kmeans_benchmark kmeans_benchmark.cpp)
target_link_libraries(kmeans_benchmark PRIVATE
  tessera_private benchmark::benchmark nlohmann_json::nlohmann_json)

add_executable(feature_benchmark feature_benchmark.cpp)
target_link_libraries(feature_benchmark PRIVATE tessera_private benchmark::benchmark)

add_subdirectory(array)
add_subdirectory(scaling)
if(TESSERA_HAS_CUDA)
  add_executable(gpu_sweep gpu_sweep.cpp)
  target_link_libraries(gpu_sweep PRIVATE tessera_private nlohmann_json::nlohmann_json)
endif()
