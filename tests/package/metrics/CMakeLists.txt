# A project that wants only the metrics. check.cmake also makes it ask for more than the machine has.
cmake_minimum_required(VERSION 4.4)
project(metrics_consumer LANGUAGES CXX)

if(PRETEND_COMPILER_VERSION)
  set(CMAKE_CXX_COMPILER_VERSION ${PRETEND_COMPILER_VERSION})
endif()

if(FIND STREQUAL "metrics")
  find_package(anomlet REQUIRED COMPONENTS metrics)
elseif(FIND STREQUAL "subdirectory")
  add_subdirectory(${ANOMLET_SOURCE} anomlet)
else()
  find_package(anomlet REQUIRED ${FIND})
endif()

add_executable(app main.cpp)
target_link_libraries(app PRIVATE anomlet::metrics)

if(ALSO_LINK)
  target_link_libraries(app PRIVATE ${ALSO_LINK})
endif()
