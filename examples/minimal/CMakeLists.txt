cmake_minimum_required(VERSION 3.25)
if(NOT TARGET anomlet::anomlet) # copied out of the tree
  set(CMAKE_BUILD_TYPE Release CACHE STRING "")
  project(minimal LANGUAGES CXX)
  find_package(anomlet REQUIRED)
endif()

anomlet_add_program(minimal main.cpp)
anomlet_add_model(minimal HEADER model.hpp FAMILY minimal::family)

find_package(Threads REQUIRED)
add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE minimal_model Threads::Threads)
