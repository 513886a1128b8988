add_plait_library(PlaitSupport
  Datum.cpp
  Error.cpp
  Hash.cpp
  LogicalType.cpp
  Memory.cpp
  Platform.cpp
  Text.cpp
  Value.cpp

  LINK_LIBS
  FastFloat::fast_float
  utf8proc::utf8proc
)
