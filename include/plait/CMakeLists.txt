add_subdirectory(Dialect)
add_subdirectory(Conversion)

# The target mlir-doc writes these under docs/ in the build folder, and
# scripts/reference.py makes docs/reference of them.
foreach(name Sql Rel Cluster Operate Toy AI)
  string(TOLOWER ${name} namespace)
  add_mlir_doc(Dialect/${name}/IR/${name}Ops ${name}Ops ./ -gen-dialect-doc -dialect=${namespace})
  if(NOT name STREQUAL Sql)
    add_mlir_doc(Dialect/${name}/Transforms/Passes ${name}Passes ./ -gen-pass-doc)
  endif()
endforeach()
add_mlir_doc(Conversion/Passes QueryConversions ./ -gen-pass-doc)
add_mlir_doc(Conversion/TensorPasses TensorConversions ./ -gen-pass-doc)
add_mlir_doc(Conversion/ModelPasses ModelConversions ./ -gen-pass-doc)
