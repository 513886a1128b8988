cmake_minimum_required(VERSION 3.20)
project(Consumer CXX)

find_package(Plait 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE Plait::Plait)
