# All that the build does differently on Linux and macOS. The code's share is in
# lib/Support/Platform.cpp.
if(APPLE)
  set(PLAIT_ORIGIN "@loader_path")
  set(PLAIT_CXX_RUNTIME_NAME c++)
  set(PLAIT_LIBRARY_LINK_OPTIONS "")
else()
  set(PLAIT_ORIGIN "$ORIGIN")
  set(PLAIT_CXX_RUNTIME_NAME stdc++)
  # Calls within the library skip the PLT, a missing symbol fails the link, and a
  # library that gives no symbol is not loaded.
  set(PLAIT_LIBRARY_LINK_OPTIONS "LINKER:-Bsymbolic-functions" "LINKER:-z,defs"
                                 "LINKER:--as-needed")
endif()
