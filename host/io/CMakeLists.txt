tessera_add_folders(tessera . formats formats/sequence formats/text table)
target_include_directories(tessera SYSTEM PRIVATE ${ISAL_INCLUDE_DIR})
add_subdirectory(formats/hdf5)
add_subdirectory(formats/image)
