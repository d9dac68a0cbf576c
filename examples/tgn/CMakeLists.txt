cmake_minimum_required(VERSION 4.4)
if(NOT TARGET anomlet::anomlet) # copied out of the tree
  set(CMAKE_BUILD_TYPE Release CACHE STRING "")
  project(tgn LANGUAGES CXX)
  find_package(anomlet REQUIRED)
endif()

add_executable(tgn main.cpp)
target_link_libraries(tgn PRIVATE anomlet::cli)
anomlet_add_model(tgn HEADER family.hpp FAMILY tgn::family FLOAT64 NO_VIDEO)

add_executable(tgn_live live.cpp)
target_link_libraries(tgn_live PRIVATE anomlet::tables)
anomlet_link_models(tgn_live tgn_model)
