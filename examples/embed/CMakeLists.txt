cmake_minimum_required(VERSION 3.25)
if(NOT TARGET anomlet::anomlet) # copied out of the tree, beside the model's folder
  set(CMAKE_BUILD_TYPE Release CACHE STRING "")
  project(embed LANGUAGES CXX)
  find_package(anomlet REQUIRED)
endif()

find_package(Threads REQUIRED)
add_executable(embed main.cpp)
target_link_libraries(embed PRIVATE Threads::Threads)
anomlet_add_model(embed HEADER ../minimal/model.hpp FAMILY minimal::family)
