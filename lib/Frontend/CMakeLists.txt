add_subdirectory(Sql)
