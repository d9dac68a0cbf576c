cmake_minimum_required(VERSION 4.4)
if(NOT TARGET anomlet::anomlet) # copied out of the tree
  set(CMAKE_BUILD_TYPE Release CACHE STRING "")
  project(bn_wvad LANGUAGES CXX)
  find_package(anomlet REQUIRED)
endif()

add_executable(bn_wvad main.cpp)
target_link_libraries(bn_wvad PRIVATE anomlet::video_cli)
anomlet_add_model(bn_wvad HEADER family.hpp FAMILY bn_wvad::family)
