# gpu_simulator takes the place of libcudart and cuBLASLt. simulator.hpp describes it.
#   api/     those two libraries' functions, and their rules for streams, captures and GPUs
#   device/  memory, queued work, races and products
#   ptx/     the parser and the interpreter
#   tests/   planted bugs that it must find, and arithmetic that it must get right
file(GLOB sources CONFIGURE_DEPENDS simulator.cpp api/*.cpp device/*.cpp ptx/*.cpp)
add_library(gpu_simulator OBJECT ${sources})
set_target_properties(gpu_simulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
configure_file(.clang-tidy . COPYONLY) # clang-tidy looks for it above the joined source
target_compile_features(gpu_simulator PUBLIC cxx_std_23)
target_compile_options(gpu_simulator PRIVATE -O2)
target_include_directories(gpu_simulator PUBLIC ..)
target_include_directories(gpu_simulator SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${ANOMLET_CUBLASLT_INCLUDE_DIR})

# A test program links the first beside the simulator, or the second in its place.
foreach(part gtest_hooks absent)
  add_library(gpu_simulator_${part} OBJECT ${part}.cpp)
  target_compile_features(gpu_simulator_${part} PRIVATE cxx_std_23)
  target_compile_options(gpu_simulator_${part} PRIVATE -O0)
  target_link_libraries(gpu_simulator_${part} PUBLIC test_support)
endforeach()
