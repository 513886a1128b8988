add_executable(plait-opt PlaitOpt.cpp)
target_link_libraries(plait-opt PRIVATE Plait MLIR LLVM)
