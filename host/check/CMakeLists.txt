tessera_add_folders(tessera .)
