add_executable(hello-opt hello-opt.cpp)
target_link_libraries(hello-opt PRIVATE MLIRHello)
# Gives it LLVM's settings for exceptions and RTTI.
llvm_update_compile_flags(hello-opt)
set_target_properties(hello-opt PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${LLVM_RUNTIME_OUTPUT_INTDIR})
