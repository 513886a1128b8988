add_library(HelloPlugin MODULE HelloPlugin.cpp)
target_link_libraries(HelloPlugin PRIVATE MLIRHello Plait::Plugin)
llvm_update_compile_flags(HelloPlugin)
set_target_properties(HelloPlugin PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${LLVM_LIBRARY_OUTPUT_INTDIR})
