add_executable(toyc toyc.cpp)
target_link_libraries(toyc PRIVATE Plait LLVM)
