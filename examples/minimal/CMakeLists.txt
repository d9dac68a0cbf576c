cmake_minimum_required(VERSION 4.4)
if(NOT TARGET anomlet::anomlet) # copied out of the tree
  set(CMAKE_BUILD_TYPE Release CACHE STRING "")
  project(minimal LANGUAGES CXX)
  find_package(anomlet REQUIRED)
endif()

add_executable(minimal main.cpp)
target_link_libraries(minimal PRIVATE anomlet::video_cli)
anomlet_add_model(minimal HEADER family.hpp FAMILY minimal::family)

find_package(Threads REQUIRED)
add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE anomlet::tables Threads::Threads)
anomlet_link_models(embed minimal_model)
