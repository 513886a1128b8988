# Precompiling MLIR's headers saves about eight seconds a file. These libraries
# exist to own them, with the flags that MLIR's CMake functions give the rest.
foreach(name Ir Llvm Linalg)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_mlir_library(PlaitPrecompiled${name} ${source} DISABLE_INSTALL)
  target_precompile_headers(obj.PlaitPrecompiled${name} PRIVATE ${name}.h)
endforeach()
