add_plait_unit_test(ModelTests KernelTest.cpp
  LINK_LIBS Plait hwy::hwy protobuf::libprotobuf)
