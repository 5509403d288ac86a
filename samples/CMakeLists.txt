add_subdirectory(array)
add_subdirectory(ranks)
