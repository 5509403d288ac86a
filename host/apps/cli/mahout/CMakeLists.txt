tessera_add_folders(tessera_cli .)
