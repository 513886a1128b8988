add_subdirectory(Support)
add_subdirectory(Catalog)
add_subdirectory(Storage)
