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

# Most of start-up is the loader looking up 100,000 symbols in 160 libraries, in link
# order. Naming first those that define the most takes a third off it. As files, since
# CMake would move a target behind all that depends on it.
set(PLAIT_SEARCHED_FIRST $<TARGET_FILE:MLIR> $<TARGET_FILE:LLVM>
  ${PLAIT_CXX_RUNTIME_NAME} $<TARGET_FILE:Arrow::arrow_shared>)
