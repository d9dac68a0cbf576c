# A model in a static and in a shared library. check.cmake copies examples/minimal's headers beside this file.
cmake_minimum_required(VERSION 4.4)
project(model_consumer LANGUAGES CXX)
find_package(anomlet REQUIRED)

add_library(service OBJECT service.cpp)
target_link_libraries(service PUBLIC anomlet::tables)
set_target_properties(service PROPERTIES POSITION_INDEPENDENT_CODE ON)

foreach(kind STATIC SHARED)
  string(TOLOWER ${kind} name)

  # The library has the model and the code that loads it.
  add_library(${name} ${kind})
  target_link_libraries(${name} PRIVATE service)
  anomlet_add_model(${name} HEADER family.hpp FAMILY minimal::family)
  add_executable(${name}_service main.cpp)
  target_link_libraries(${name}_service PRIVATE ${name})

  # The library has only the model, and the program loads it.
  add_library(${name}_only ${kind})
  anomlet_link_models(${name}_only ${name}_model)
  add_executable(${name}_program main.cpp)
  target_link_libraries(${name}_program PRIVATE service ${name}_only)
endforeach()

add_executable(no_model EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(no_model PRIVATE service)
