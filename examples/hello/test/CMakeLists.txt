find_program(LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_custom_target(check-hello
  COMMAND ${LIT} --verbose ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS hello-opt HelloPlugin
  USES_TERMINAL)
