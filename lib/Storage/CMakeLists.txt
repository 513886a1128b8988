add_plait_library(PlaitStorage
  Chunk.cpp

  LINK_LIBS
  PlaitSupport
)
