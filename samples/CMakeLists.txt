add_executable(fashion_mnist fashion_mnist.cpp)
target_link_libraries(fashion_mnist PRIVATE tessera::tessera)

add_subdirectory(array)
add_subdirectory(ranks)
