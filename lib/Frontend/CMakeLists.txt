add_subdirectory(Sql)
add_subdirectory(Toy)
