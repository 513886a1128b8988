cmake_minimum_required(VERSION 3.20)
project(Squares CXX)

find_package(Plait 0.1 REQUIRED)
add_executable(squares main.cpp)
target_link_libraries(squares PRIVATE Plait::Plait)
