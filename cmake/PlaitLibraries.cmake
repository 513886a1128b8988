# Every folder of lib/ is a static library, and all of them together make the
# shared library `Plait`.

# Declares a library that does not use MLIR, and is built with exceptions.
function(add_plait_library name)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK_LIBS})
  set_property(GLOBAL APPEND PROPERTY PLAIT_LIBRARIES ${name})
endfunction()

# Enrols a library made by one of MLIR's add_mlir_*_library functions, and gives
# it the precompiled headers of lib/Precompiled.
function(plait_compiler_library name precompiled)
  target_precompile_headers(obj.${name} REUSE_FROM obj.PlaitPrecompiled${precompiled})
  add_dependencies(obj.${name} mlir-headers)
  set_property(GLOBAL APPEND PROPERTY PLAIT_LIBRARIES ${name})
endfunction()
