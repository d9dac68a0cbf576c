cmake_minimum_required(VERSION 4.4)
if(NOT TARGET anomlet::anomlet) # copied out of the tree
  set(CMAKE_BUILD_TYPE Release CACHE STRING "")
  project(extending LANGUAGES CXX)
  find_package(anomlet REQUIRED)
endif()

add_executable(extending main.cpp)
target_link_libraries(extending PRIVATE anomlet::anomlet)
