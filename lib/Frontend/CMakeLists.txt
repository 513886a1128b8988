add_subdirectory(Sql)
add_subdirectory(Toy)
add_subdirectory(Onnx)
