find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_executable(tessera_cli
  main.cpp arguments.cpp checkpoint_file.cpp interrupt.cpp model_folder.cpp options.cpp outputs.cpp
  points.cpp terminal.cpp
  convert.cpp info.cpp kmeans.cpp predict.cpp)
set_target_properties(tessera_cli PROPERTIES OUTPUT_NAME tessera)
target_link_libraries(tessera_cli PRIVATE
  tessera tessera_internal CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads)
# Nothing here runs once a value, and these libraries are slow to optimise.
set_source_files_properties(arguments.cpp model_folder.cpp PROPERTIES COMPILE_OPTIONS -O1)
add_subdirectory(mahout)
