add_library(tessera_plot OBJECT axis.cpp colours.cpp curves.cpp figure.cpp flatten.cpp panel.cpp principal.cpp scatter.cpp svg.cpp)
target_link_libraries(tessera_plot PRIVATE tessera::tessera tessera_internal)
# All but two files only join strings.
target_compile_options(tessera_plot PRIVATE -O1)
set_source_files_properties(colours.cpp principal.cpp PROPERTIES COMPILE_OPTIONS -O3)
tessera_compile_by_folder(tessera_plot)
