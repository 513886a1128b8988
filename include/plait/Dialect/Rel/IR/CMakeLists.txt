add_plait_dialect(Rel rel)
add_mlir_interface(RelInterfaces)
