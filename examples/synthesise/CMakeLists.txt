cmake_minimum_required(VERSION 4.4)
if(NOT TARGET anomlet::anomlet) # copied out of the tree
  set(CMAKE_BUILD_TYPE Release CACHE STRING "")
  project(synthesise LANGUAGES CXX)
  find_package(anomlet REQUIRED)
endif()

add_executable(synthesise main.cpp)
target_link_libraries(synthesise PRIVATE anomlet::cli)
