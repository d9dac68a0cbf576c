# Defines the anomlet:: targets over ANOMLET_INCLUDE_DIR. The source tree and the installed package both use this file,
# so the flags always suit the compiler and machine of the project that includes it.
if(TARGET anomlet::anomlet)
  return()
endif()

set(anomlet_own_build OFF)
if(PROJECT_NAME STREQUAL "anomlet" AND PROJECT_IS_TOP_LEVEL)
  set(anomlet_own_build ON)
endif()

# anomlet_lacks(<target> <requirement>)
# Records that <target> cannot be used here. Only a project that links it fails: CMake then stops at a dependency that
# does not exist, whose name is the message.
function(anomlet_lacks target requirement)
  target_link_libraries(${target} INTERFACE "${target} needs ${requirement}")
  set_property(TARGET ${target} APPEND PROPERTY ANOMLET_LACKS "${requirement}")
endfunction()

# anomlet_all_lacks(<variable> <target>)
# Lists what <target> lacks here, with what the anomlet targets that it links lack.
function(anomlet_all_lacks result target)
  get_property(lacking TARGET ${target} PROPERTY ANOMLET_LACKS)
  get_property(links TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "anomlet::[a-z_]+" links "${links}")
  list(REMOVE_ITEM links ${target})
  foreach(link IN LISTS links)
    anomlet_all_lacks(more ${link})
    list(APPEND lacking ${more})
  endforeach()
  list(REMOVE_DUPLICATES lacking)
  set(${result} ${lacking} PARENT_SCOPE)
endfunction()

# anomlet_use_package(<package> <its target> <minimum version> <its Debian package>)
# Links anomlet::anomlet to the parent project's own target if there is one, or else to the installed package.
function(anomlet_use_package package target minimum debian_package)
  if(NOT TARGET ${target})
    find_package(${package} QUIET NO_MODULE) # with no version, since no one request accepts both Eigen 3.4 and 5
  endif()
  set(version "${${package}_VERSION}")
  set_property(TARGET anomlet::anomlet APPEND PROPERTY ANOMLET_VERSIONS "${package} ${version}")
  if(NOT TARGET ${target})
    anomlet_lacks(anomlet::anomlet "${package} ${minimum} or later, which was not found (on Debian, install ${debian_package})")
  elseif(version AND version VERSION_LESS minimum)
    anomlet_lacks(anomlet::anomlet "${package} ${minimum} or later, but found ${version}")
  else()
    target_link_libraries(anomlet::anomlet INTERFACE ${target})
  endif()
endfunction()

if(NOT TARGET anomlet::metrics)
  add_library(anomlet::headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(anomlet::headers INTERFACE "${ANOMLET_INCLUDE_DIR}")
  if(anomlet_own_build)
    set_target_properties(anomlet::headers PROPERTIES SYSTEM OFF) # we want our own warnings
  endif()

  # <anomlet/metrics.hpp> needs only the standard library.
  add_library(anomlet::metrics INTERFACE IMPORTED GLOBAL)
  target_compile_features(anomlet::metrics INTERFACE cxx_std_23)
  target_link_libraries(anomlet::metrics INTERFACE anomlet::headers)
endif()
if(anomlet_FIND_COMPONENTS STREQUAL "metrics")
  return() # without looking for any other package or compiler
endif()

add_library(anomlet::anomlet INTERFACE IMPORTED GLOBAL)
target_link_libraries(anomlet::anomlet INTERFACE anomlet::metrics)
include("${CMAKE_CURRENT_LIST_DIR}/anomlet-cuda.cmake")

# nvcc refuses g++ 16, so a machine for CUDA may have only an older compiler, and may use it for the whole build.
set(anomlet_oldest_gcc 16)
if(TARGET anomlet::cuda)
  set(anomlet_oldest_gcc 13)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS anomlet_oldest_gcc)
  anomlet_lacks(anomlet::anomlet "g++ ${anomlet_oldest_gcc} or later, but found ${CMAKE_CXX_COMPILER_VERSION}")
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
  anomlet_lacks(anomlet::anomlet "clang 22 or later, but found ${CMAKE_CXX_COMPILER_VERSION}")
endif()
anomlet_use_package(Eigen3 Eigen3::Eigen 3.4 libeigen3-dev)
anomlet_use_package(xtensor xtensor 0.24 libxtensor-dev)
anomlet_use_package(nlohmann_json nlohmann_json::nlohmann_json 3.10 nlohmann-json3-dev)
find_package(Threads REQUIRED)
target_link_libraries(anomlet::anomlet INTERFACE Threads::Threads)
# A few loops have OpenMP's hints for vectorising, which need no runtime library.
target_compile_options(anomlet::anomlet INTERFACE
                       "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-fopenmp-simd;-DANOMLET_OPENMP_SIMD>")

# CMake names only the first missing dependency of a target, so all of them are listed here.
get_property(anomlet_lacking TARGET anomlet::anomlet PROPERTY ANOMLET_LACKS)
if(anomlet_lacking AND NOT anomlet_FIND_QUIETLY)
  list(JOIN anomlet_lacking "\n     " anomlet_lacking)
  message(STATUS "Only anomlet::metrics can be linked. The rest of anomlet needs\n     ${anomlet_lacking}")
endif()

add_library(anomlet::native INTERFACE IMPORTED GLOBAL)
target_link_libraries(anomlet::native INTERFACE anomlet::anomlet)
if(NOT CMAKE_CROSSCOMPILING)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # g++ 12's tuning for Zen breaks up chains of fused multiply-adds.
    target_compile_options(anomlet::native INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-march=native;-mtune=generic>")
  else()
    target_compile_options(anomlet::native INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-mcpu=native>")
  endif()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/anomlet-programs.cmake")
