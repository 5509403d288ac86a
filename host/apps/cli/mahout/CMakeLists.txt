target_sources(tessera_cli PRIVATE dump.cpp kmeans.cpp mahout.cpp run_folder.cpp staged_folder.cpp)
