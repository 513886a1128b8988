add_plait_library(PlaitCatalog
  Cast.cpp
  Function.cpp
  Functions/DateArithmetic.cpp
  Functions/DateFields.cpp
  Functions/DatePeriods.cpp
  Functions/Kernel.cpp
  Functions/Maths.cpp
  Functions/Patterns.cpp
  Functions/Rounding.cpp
  Functions/Search.cpp
  Functions/Substrings.cpp
  Functions/TextBuilder.cpp

  LINK_LIBS
  PlaitSupport
  hwy::hwy
)
# Highway includes Search.cpp again for each instruction set.
target_include_directories(PlaitCatalog PRIVATE .)
