cmake_minimum_required(VERSION 3.25)
project(anomlet VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Anomaly-detection building blocks that compose at compile time")

option(ANOMLET_BUILD_EXAMPLES "Build the example programs" ${PROJECT_IS_TOP_LEVEL})
option(ANOMLET_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ANOMLET_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(ANOMLET_INSTALL "Install the package" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wno-sign-conversion>")
endif()

set(ANOMLET_INCLUDE_DIR ${PROJECT_SOURCE_DIR}/include)
include(cmake/anomlet-targets.cmake)

if(ANOMLET_BUILD_EXAMPLES OR ANOMLET_BUILD_TESTS OR ANOMLET_BUILD_BENCHMARKS)
  add_subdirectory(examples)
endif()
if(ANOMLET_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(ANOMLET_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()

if(ANOMLET_INSTALL)
  include(GNUInstallDirs)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/anomlet)
  configure_package_config_file(cmake/anomlet-config.cmake.in package/anomlet-config.cmake
                                INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
  write_basic_package_version_file(package/anomlet-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
  install(DIRECTORY include/anomlet TYPE INCLUDE)
  install(FILES ${PROJECT_BINARY_DIR}/package/anomlet-config.cmake ${PROJECT_BINARY_DIR}/package/anomlet-config-version.cmake
                cmake/anomlet-targets.cmake cmake/anomlet-cuda.cmake cmake/anomlet-programs.cmake cmake/model-source.in
          DESTINATION ${package_dir})
endif()
