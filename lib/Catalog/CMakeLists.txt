add_plait_library(PlaitCatalog
  Cast.cpp
  Function.cpp
  Functions/DateArithmetic.cpp
  Functions/DateConstructors.cpp
  Functions/DateFields.cpp
  Functions/DateFormat.cpp
  Functions/DateParsing.cpp
  Functions/DatePeriods.cpp
  Functions/DatePrinting.cpp
  Functions/Encodings.cpp
  Functions/Integers.cpp
  Functions/Kernel.cpp
  Functions/Maths.cpp
  Functions/Patterns.cpp
  Functions/RegularExpressions.cpp
  Functions/Rounding.cpp
  Functions/Search.cpp
  Functions/Strings.cpp
  Functions/Substrings.cpp
  Functions/TextBuilder.cpp

  LINK_LIBS
  PlaitSupport
  hwy::hwy
  OpenSSL::Crypto
  re2::re2
)
# Highway includes Search.cpp again for each instruction set.
target_include_directories(PlaitCatalog PRIVATE .)
