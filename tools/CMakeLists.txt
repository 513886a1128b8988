add_subdirectory(plait-opt)
add_subdirectory(toyc)
add_subdirectory(plait)
