tessera_add_folders(tessera . methods model seeding)
