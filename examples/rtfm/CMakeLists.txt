cmake_minimum_required(VERSION 4.4)
if(NOT TARGET anomlet::anomlet) # copied out of the tree
  set(CMAKE_BUILD_TYPE Release CACHE STRING "")
  project(rtfm LANGUAGES CXX)
  find_package(anomlet REQUIRED)
endif()

add_executable(rtfm main.cpp)
target_link_libraries(rtfm PRIVATE anomlet::video_cli)
anomlet_add_model(rtfm HEADER family.hpp FAMILY rtfm::family)
