find_package(benchmark REQUIRED)

add_executable(array_benchmark)
tessera_add_portable_sources(array_benchmark array_benchmark.cu)
target_link_libraries(array_benchmark PRIVATE tessera benchmark::benchmark)
