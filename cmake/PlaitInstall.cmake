# What `make install` installs. The programs find libPlait beside them, and it
# finds its dependencies in the environment that built it.
include(CMakePackageConfigHelpers)

set_target_properties(plait plait-opt toyc PROPERTIES
  INSTALL_RPATH "${PLAIT_ORIGIN}/../lib")
set_property(TARGET Plait plait plait-opt toyc PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)

# Plait.h and all that it includes.
set(headers ${PROJECT_SOURCE_DIR}/include/plait)
install(FILES ${headers}/Plait.h DESTINATION include/plait)
install(FILES
  ${headers}/Support/Datum.h
  ${headers}/Support/Error.h
  ${headers}/Support/LogicalType.h
  ${headers}/Support/Value.h
  DESTINATION include/plait/Support)
install(TARGETS Plait plait plait-opt toyc
  RUNTIME DESTINATION bin
  LIBRARY DESTINATION lib)

find_library(PLAIT_CXX_RUNTIME ${PLAIT_CXX_RUNTIME_NAME} REQUIRED)
configure_package_config_file(cmake/PlaitConfig.cmake.in PlaitConfig.cmake
  INSTALL_DESTINATION lib/cmake/Plait)
write_basic_package_version_file(PlaitConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/PlaitConfig.cmake
  ${PROJECT_BINARY_DIR}/PlaitConfigVersion.cmake
  DESTINATION lib/cmake/Plait)
