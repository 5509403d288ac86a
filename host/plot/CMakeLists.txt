add_library(tessera_plot STATIC axis.cpp colours.cpp curves.cpp figure.cpp flatten.cpp panel.cpp principal.cpp scatter.cpp svg.cpp)
target_link_libraries(tessera_plot PUBLIC tessera PRIVATE tessera_internal)
# The other files only join strings.
set_source_files_properties(axis.cpp curves.cpp figure.cpp flatten.cpp panel.cpp scatter.cpp svg.cpp PROPERTIES COMPILE_OPTIONS -O1)
