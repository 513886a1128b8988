# What `make install` and pip install. Under pip (SKBUILD) the prefix is the Python
# package's own folder, so a relative DESTINATION is right for both. Everything finds
# libPlait by a relative path, and its dependencies in the environment around it, or
# else in the one that built it.
include(CMakePackageConfigHelpers)

function(plait_find_libraries_in folders)
  list(TRANSFORM folders PREPEND "${PLAIT_ORIGIN}/")
  # Room for rewriting a path at install time would be an empty entry, which stands
  # for the current folder.
  set_target_properties(${ARGN} PROPERTIES INSTALL_RPATH "${folders}"
    INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
endfunction()

set(programs plait plait-opt toyc)
if(SKBUILD)
  # The second is for `pip install --target`.
  plait_find_libraries_in("../lib/python3.12/site-packages/plait/lib;../plait/lib;../lib"
                          ${programs})
  plait_find_libraries_in("lib;../../.." PlaitPython)
  plait_find_libraries_in(../../../.. Plait)
  install(TARGETS ${programs} DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(TARGETS PlaitPython DESTINATION ${SKBUILD_PLATLIB_DIR}/plait)
else()
  plait_find_libraries_in(../lib Plait ${programs})
  install(TARGETS ${programs} DESTINATION bin)
endif()
install(TARGETS Plait DESTINATION lib)

# The interfaces for programs and for plugins, and the dialects with their passes.
set(headers ${PROJECT_SOURCE_DIR}/include/plait)
install(FILES ${headers}/Plait.h ${headers}/Model.h ${headers}/Plugin.h
  DESTINATION include/plait)
install(DIRECTORY ${headers}/Catalog ${headers}/Conversion ${headers}/Dialect
  ${headers}/Support ${PROJECT_BINARY_DIR}/include/plait/
  DESTINATION include/plait
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td PATTERN CMakeFiles EXCLUDE)

find_library(PLAIT_CXX_RUNTIME ${PLAIT_CXX_RUNTIME_NAME} REQUIRED)
configure_package_config_file(cmake/PlaitConfig.cmake.in PlaitConfig.cmake
  INSTALL_DESTINATION lib/cmake/Plait)
write_basic_package_version_file(PlaitConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/PlaitConfig.cmake
  ${PROJECT_BINARY_DIR}/PlaitConfigVersion.cmake
  DESTINATION lib/cmake/Plait)
