find_package(MLIR 21.1 REQUIRED CONFIG)
find_package(Arrow 24 REQUIRED CONFIG)
find_package(Parquet 24 REQUIRED CONFIG)
find_package(TBB REQUIRED CONFIG)
find_package(hwy REQUIRED CONFIG)
find_package(sleef REQUIRED CONFIG)
find_package(FastFloat REQUIRED CONFIG)
find_package(simdjson REQUIRED CONFIG)
# The environment's, whose header comes before that of the C library.
set(Iconv_IS_BUILT_IN OFF)
find_package(Iconv REQUIRED)
find_package(utf8proc REQUIRED CONFIG)
find_package(re2 REQUIRED CONFIG)
find_package(absl REQUIRED CONFIG)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)

set(LLVM_RUNTIME_OUTPUT_INTDIR ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set(LLVM_LIBRARY_OUTPUT_INTDIR ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
# One target then makes all of TableGen's output, interfaces too, which is what
# linting needs of a build.
add_dependencies(mlir-headers mlir-generic-headers)

include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
separate_arguments(llvm_definitions NATIVE_COMMAND ${LLVM_DEFINITIONS})
add_definitions(${llvm_definitions})
