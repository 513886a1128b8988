add_executable(plait-opt PlaitOpt.cpp)
target_link_libraries(plait-opt PRIVATE PlaitCompiler MLIR LLVM)
