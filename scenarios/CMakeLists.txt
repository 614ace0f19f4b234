hotfire_add_folders()
