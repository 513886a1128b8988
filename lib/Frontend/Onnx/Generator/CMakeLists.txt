add_executable(plait-onnx-gen OnnxGen.cpp)
target_link_libraries(plait-onnx-gen PRIVATE ONNX::onnx protobuf::libprotobuf)
set_target_properties(plait-onnx-gen PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(generated ${PROJECT_BINARY_DIR}/include/plait/Frontend/Onnx)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/Format.pb.h ${generated}/Format.pb.cc ${generated}/Schemas.inc
  COMMAND plait-onnx-gen Format.proto Schemas.inc
  COMMAND protobuf::protoc --cpp_out=. Format.proto
  DEPENDS plait-onnx-gen
  WORKING_DIRECTORY ${generated})
add_custom_target(PlaitOnnxIncGen DEPENDS ${generated}/Format.pb.h)

add_plait_library(PlaitOnnxFormat ${generated}/Format.pb.cc
  LINK_LIBS protobuf::libprotobuf)
add_dependencies(PlaitOnnxFormat PlaitOnnxIncGen)
