find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

add_executable(tessera_cli
  main.cpp arguments.cpp checkpoint_file.cpp interrupt.cpp launch.cpp options.cpp
  fit_options.cpp plot_sampler.cpp points.cpp terminal.cpp
  check.cpp convert.cpp info.cpp kmeans.cpp mahout.cpp predict.cpp arrays.cpp filter.cpp transpose.cpp)
set_target_properties(tessera_cli PROPERTIES OUTPUT_NAME tessera)
target_link_libraries(tessera_cli PRIVATE
  tessera::tessera tessera_internal tessera_plot CLI11::CLI11 Threads::Threads ${CMAKE_DL_LIBS})
# Nothing here runs once a value, and CLI11 is slow to optimise.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O1)

if(TARGET tessera::mpi)
  # The program looks for this module in its own folder.
  add_library(tessera_launcher MODULE launcher_module.cpp
    ../../comm/mpi_channel.cpp ../../runtime/error.cpp ../../runtime/format.cpp)
  target_include_directories(tessera_launcher PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(tessera_launcher PRIVATE MPI::MPI_CXX)
  set_target_properties(tessera_launcher PROPERTIES
    PREFIX "" OUTPUT_NAME tessera-mpi LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(tessera_cli tessera_launcher)
endif()
tessera_compile_by_folder(tessera_cli)
