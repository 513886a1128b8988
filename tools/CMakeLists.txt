add_subdirectory(plait-opt)
add_subdirectory(plait)
