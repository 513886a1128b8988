add_subdirectory(plait-opt)
if(TARGET Plait)
  add_subdirectory(plait)
endif()
