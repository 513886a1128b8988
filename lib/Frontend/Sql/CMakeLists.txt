add_subdirectory(Parser)
add_subdirectory(Binder)
