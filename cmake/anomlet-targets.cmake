# Defines the anomlet:: targets over ANOMLET_INCLUDE_DIR. The source tree and the installed package both use this file,
# so the flags always suit the compiler and machine of the project that includes it.
if(TARGET anomlet::anomlet)
  return()
endif()

# A parent project's own targets are used where it has them.
if(NOT TARGET Eigen3::Eigen)
  find_package(Eigen3 REQUIRED NO_MODULE) # no one version request accepts both 3.4 and 5
endif()
if(NOT TARGET xtensor)
  find_package(xtensor REQUIRED)
endif()
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.10 REQUIRED)
endif()
find_package(OpenMP COMPONENTS CXX)

add_library(anomlet::headers INTERFACE IMPORTED GLOBAL)
target_include_directories(anomlet::headers INTERFACE "${ANOMLET_INCLUDE_DIR}")
set(anomlet_own_build OFF)
if(PROJECT_NAME STREQUAL "anomlet" AND PROJECT_IS_TOP_LEVEL)
  set(anomlet_own_build ON)
  set_target_properties(anomlet::headers PROPERTIES SYSTEM OFF) # we want our own warnings
endif()

add_library(anomlet::anomlet INTERFACE IMPORTED GLOBAL)
target_compile_features(anomlet::anomlet INTERFACE cxx_std_20)
target_link_libraries(anomlet::anomlet INTERFACE anomlet::headers Eigen3::Eigen xtensor nlohmann_json::nlohmann_json)
if(OpenMP_CXX_FOUND)
  target_link_libraries(anomlet::anomlet INTERFACE OpenMP::OpenMP_CXX)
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

include("${CMAKE_CURRENT_LIST_DIR}/anomlet-cuda.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/anomlet-programs.cmake")
