cmake_minimum_required(VERSION 4.4)
if(NOT TARGET anomlet::anomlet) # copied out of the tree
  set(CMAKE_BUILD_TYPE Release CACHE STRING "")
  project(blocks LANGUAGES CXX)
  find_package(anomlet REQUIRED)
endif()

add_executable(blocks main.cpp)
target_link_libraries(blocks PRIVATE anomlet::anomlet) # or anomlet::native, tuned for this machine
