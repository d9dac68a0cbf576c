# Defines anomlet::cuda where there is a CUDA compiler.
option(ANOMLET_CUDA "Look for a CUDA compiler" ON)
if(ANOMLET_CUDA AND NOT CMAKE_CUDA_COMPILER_LOADED)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT ANOMLET_CUDA OR NOT CMAKE_CUDA_COMPILER)
  return()
endif()

find_package(CUDAToolkit 12 QUIET) # the first with C++20
if(NOT CUDAToolkit_FOUND)
  return()
endif()

# Linking cuBLASLt costs a program memory and start-up time even on the CPU, so by default only a GPU host does it.
set(anomlet_has_gpu OFF)
if(EXISTS /dev/nvidiactl OR EXISTS /dev/nvmap OR EXISTS /dev/dxg)
  set(anomlet_has_gpu ON)
endif()
option(ANOMLET_CUDA_PROGRAMS "Give programs --backend cuda" ${anomlet_has_gpu})
set(ANOMLET_CUDA_PRECISIONS float32 tf32 bfloat16 CACHE STRING "The values of --precision that programs get")
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  if(anomlet_has_gpu)
    set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "")
  else()
    set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "")
  endif()
endif()

# CMake 3.25.1 does not know nvcc's flag for C++20. As cache entries, these reach every directory.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
endif()

add_library(anomlet::cuda INTERFACE IMPORTED GLOBAL)
target_compile_features(anomlet::cuda INTERFACE cxx_std_20)
target_compile_options(anomlet::cuda INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr>")
target_link_libraries(anomlet::cuda INTERFACE anomlet::headers CUDA::cublasLt CUDA::cudart_static)

# A language must be enabled at or above every directory that uses it, so a parent project enables CUDA itself.
if(PROJECT_IS_TOP_LEVEL AND (ANOMLET_CUDA_PROGRAMS OR PROJECT_NAME STREQUAL "anomlet"))
  enable_language(CUDA)
endif()
