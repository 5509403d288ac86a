target_sources(tessera_formats PRIVATE model_io.cpp)
target_link_libraries(tessera_formats PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# nlohmann/json is slow to optimise, and nothing here runs once a row.
set_source_files_properties(model_io.cpp TARGET_DIRECTORY tessera_formats PROPERTIES COMPILE_OPTIONS -O1)
