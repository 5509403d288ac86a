tessera_add_folders(tessera_formats .)
