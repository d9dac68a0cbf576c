# Defines anomlet::cuda where there is a CUDA compiler.
option(ANOMLET_CUDA "Look for a CUDA compiler" ON)
if(NOT ANOMLET_CUDA)
  return()
endif()
find_package(CUDAToolkit QUIET)
if(NOT CUDAToolkit_FOUND)
  return()
endif()

# Says why the toolkit cannot be used. That stops only a build that asked for CUDA.
macro(anomlet_go_without_cuda reason)
  if(ANOMLET_CUDA_PROGRAMS)
    message(FATAL_ERROR "anomlet::cuda needs ${reason}. To build for the CPU alone, set -DANOMLET_CUDA=OFF.")
  elseif(CMAKE_CUDA_COMPILER_LOADED)
    message(WARNING "There is no anomlet::cuda, which needs ${reason}.")
  else()
    message(STATUS "There is no anomlet::cuda, which needs ${reason}.")
  endif()
  return()
endmacro()

if(CUDAToolkit_VERSION VERSION_LESS 12.6)
  anomlet_go_without_cuda("CUDA 12.6 or later, but ${CUDAToolkit_BIN_DIR} has ${CUDAToolkit_VERSION}")
endif()

if(NOT CMAKE_CUDA_COMPILER_LOADED)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT CMAKE_CUDA_COMPILER)
  anomlet_go_without_cuda("an nvcc that works: put it on the PATH, name an older g++ that it accepts in the environment \
variable CUDAHOSTCXX, and configure with --fresh")
endif()

# Python's packages of cuBLAS lack the unversioned name that CMake looks for, and may lie apart from nvcc.
set(ANOMLET_CUBLAS_ROOT "" CACHE STRING "Folders with cuBLASLt's include/ and lib/, if the CUDA toolkit lacks it")
set(anomlet_cublas_roots "${CUDAToolkit_TARGET_DIR}" "${CUDAToolkit_BIN_DIR}/.." ${ANOMLET_CUBLAS_ROOT})
if(TARGET CUDA::cublasLt)
  set(anomlet_cublaslt CUDA::cublasLt)
else()
  find_library(ANOMLET_CUBLASLT_LIBRARY libcublasLt.so.${CUDAToolkit_VERSION_MAJOR} HINTS ${anomlet_cublas_roots}
               PATH_SUFFIXES lib64 lib)
  find_path(ANOMLET_CUBLASLT_INCLUDE_DIR cublasLt.h HINTS ${anomlet_cublas_roots} PATH_SUFFIXES include)
  if(NOT ANOMLET_CUBLASLT_LIBRARY OR NOT ANOMLET_CUBLASLT_INCLUDE_DIR)
    anomlet_go_without_cuda("cuBLASLt, which was not found: install cuBLAS, or name its folder in ANOMLET_CUBLAS_ROOT")
  endif()
  set(anomlet_cublaslt anomlet::cublaslt)
  add_library(anomlet::cublaslt INTERFACE IMPORTED GLOBAL)
  target_include_directories(anomlet::cublaslt INTERFACE "${ANOMLET_CUBLASLT_INCLUDE_DIR}")
  target_link_libraries(anomlet::cublaslt INTERFACE "${ANOMLET_CUBLASLT_LIBRARY}")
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

# nvcc 12.6 to 13.0 stop at C++20, so every header that a .cu file may include keeps to that.
add_library(anomlet::cuda INTERFACE IMPORTED GLOBAL)
target_compile_features(anomlet::cuda INTERFACE cuda_std_20)
target_compile_options(anomlet::cuda INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")
target_link_libraries(anomlet::cuda INTERFACE anomlet::headers ${anomlet_cublaslt} CUDA::cudart_static)

# A language must be enabled at or above every directory that uses it, so a parent project enables CUDA itself.
if(PROJECT_IS_TOP_LEVEL AND (ANOMLET_CUDA_PROGRAMS OR PROJECT_NAME STREQUAL "anomlet"))
  enable_language(CUDA)
endif()
