# By default ccache refuses every file that uses a precompiled header. Its manual
# asks for these settings; given here, they need nothing in the environment.
if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "ccache$")
  list(APPEND CMAKE_CXX_COMPILER_LAUNCHER "sloppiness=pch_defines,time_macros")
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()
