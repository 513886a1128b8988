add_plait_dialect(Sql sql)
add_mlir_interface(SqlInterfaces)
