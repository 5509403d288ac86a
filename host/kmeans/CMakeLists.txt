tessera_add_folders(tessera . assign checks methods model seeding)
