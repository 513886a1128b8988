cmake_minimum_required(VERSION 3.20)
# LLVM's package runs checks in C.
project(Hello LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Also finds the MLIR that Plait runs on.
find_package(Plait 0.1 REQUIRED COMPONENTS Plugin)

# Where MLIR's functions put programs, libraries and generated docs.
set(LLVM_RUNTIME_OUTPUT_INTDIR ${PROJECT_BINARY_DIR}/bin)
set(LLVM_LIBRARY_OUTPUT_INTDIR ${PROJECT_BINARY_DIR}/lib)
set(MLIR_BINARY_DIR ${PROJECT_BINARY_DIR})

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# TableGen searches these folders too, and so finds Plait's own .td files.
include_directories(include ${PROJECT_BINARY_DIR}/include)
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS} ${Plait_PREFIX}/include)
separate_arguments(llvm_definitions NATIVE_COMMAND ${LLVM_DEFINITIONS})
add_definitions(${llvm_definitions})

add_subdirectory(include/Hello)
add_subdirectory(lib/Hello)
add_subdirectory(hello-opt)
add_subdirectory(hello-plugin)
add_subdirectory(test)
