target_sources(tessera PRIVATE arrays.cpp check.cpp clustering.cpp)
