cmake_minimum_required(VERSION 4.4)
if(NOT TARGET anomlet::anomlet) # copied out of the tree
  set(CMAKE_BUILD_TYPE Release CACHE STRING "")
  project(urdmu LANGUAGES CXX)
  find_package(anomlet REQUIRED)
endif()

add_executable(urdmu main.cpp)
target_link_libraries(urdmu PRIVATE anomlet::video_cli)
anomlet_add_model(urdmu HEADER family.hpp FAMILY urdmu::family)
