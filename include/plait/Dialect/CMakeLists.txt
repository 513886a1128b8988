# Generates a dialect from <Name>Ops.td: MLIR's add_mlir_dialect covers its ops
# and types, and this adds its attributes and enums.
function(add_plait_dialect name namespace)
  add_mlir_dialect(${name}Ops ${namespace})
  set(LLVM_TARGET_DEFINITIONS ${name}Attributes.td)
  mlir_tablegen(${name}Attributes.h.inc -gen-attrdef-decls -attrdefs-dialect=${namespace})
  mlir_tablegen(${name}Attributes.cpp.inc -gen-attrdef-defs -attrdefs-dialect=${namespace})
  set(LLVM_TARGET_DEFINITIONS ${name}Enums.td)
  mlir_tablegen(${name}Enums.h.inc -gen-enum-decls)
  mlir_tablegen(${name}Enums.cpp.inc -gen-enum-defs)
  add_public_tablegen_target(MLIR${name}AttributesIncGen)
  add_dependencies(mlir-headers MLIR${name}AttributesIncGen)
endfunction()

add_subdirectory(Sql/IR)
add_subdirectory(Rel/IR)
add_subdirectory(Rel/Transforms)
add_subdirectory(Operate/IR)
add_subdirectory(Operate/Transforms)
