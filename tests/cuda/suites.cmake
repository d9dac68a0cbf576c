# Each CUDA suite is compiled once and linked twice: test_<name> for a GPU, and simulate_<name> for the simulator.
# The target gpu_simulation builds all that runs on the simulator, and those tests have the label "simulate".
add_custom_target(gpu_simulation)

# nvcc's -O is for host code alone, where it takes far longer than it saves. It overrides -Xcompiler=-O0.
foreach(type RELEASE RELWITHDEBINFO MINSIZEREL)
  string(REGEX REPLACE "-O[0-9]" "-O0" CMAKE_CUDA_FLAGS_${type} "${CMAKE_CUDA_FLAGS_${type}}")
endforeach()

# A bare number gives both machine code and PTX.
set(with_machine_code ${CMAKE_CUDA_ARCHITECTURES})
if(with_machine_code STREQUAL "native")
  set(with_machine_code ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
endif()
list(TRANSFORM with_machine_code REPLACE "-(real|virtual)$" "")
list(TRANSFORM with_machine_code REPLACE "^([0-9].*)" "\\1-virtual" OUTPUT_VARIABLE only_ptx)

# add_simulation(<name> [MACHINE_CODE] [ON_REQUEST] [ARGUMENTS <argument>...] [LINK <library>...])
# Puts readable PTX in the object library suite_<name>, and links that to the simulator. Unless it is
# built only ON_REQUEST, it is a test.
function(add_simulation name)
  cmake_parse_arguments(PARSE_ARGV 1 the "MACHINE_CODE;ON_REQUEST" "" "ARGUMENTS;LINK")
  target_link_libraries(suite_${name} PUBLIC test_support anomlet::cuda)
  target_compile_options(suite_${name} PRIVATE -Xfatbin=-compress=false)
  set_target_properties(suite_${name} PROPERTIES CUDA_ARCHITECTURES "${only_ptx}")
  if(the_MACHINE_CODE)
    set_target_properties(suite_${name} PROPERTIES CUDA_ARCHITECTURES "${with_machine_code}")
  endif()

  add_executable(simulate_${name} $<TARGET_OBJECTS:suite_${name}>)
  set_target_properties(simulate_${name} PROPERTIES LINKER_LANGUAGE CXX CUDA_RUNTIME_LIBRARY None)
  target_link_libraries(simulate_${name} PRIVATE gpu_simulator anomlet::headers ${the_LINK})
  if(the_ON_REQUEST)
    set_target_properties(simulate_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
  endif()
  add_dependencies(gpu_simulation simulate_${name})
  add_test(NAME simulate_${name} COMMAND simulate_${name} ${the_ARGUMENTS})
  set_tests_properties(simulate_${name} PROPERTIES LABELS simulate)
endfunction()

# With no GPU, ptxas only checks that the kernels assemble. It takes bfloat16's, since the programs have float32's.
function(add_cuda_suite name library)
  if(anomlet_has_gpu OR name STREQUAL "cuda_bfloat16")
    set(machine_code MACHINE_CODE)
  endif()
  add_simulation(${name} ${machine_code} ARGUMENTS --gtest_brief=1 LINK gpu_simulator_gtest_hooks ${library})
  add_suite_program(${name} gpu_simulator_absent ${library})
endfunction()

set(precisions float32 tf32 bfloat16)
set(significant_bits 24 11 8)
foreach(precision bits IN ZIP_LISTS precisions significant_bits)
  if(ANOMLET_QUICK_BUILD AND precision STREQUAL "tf32") # its kernels are float32's
    continue()
  endif()
  add_backend_suite(cuda_${precision} ${bits})
  add_cuda_suite(cuda_${precision} test_oracles)
  set_tests_properties(simulate_cuda_${precision} PROPERTIES COST 50 ENVIRONMENT GPU_SIMULATOR_COVERAGE=1)
endforeach()
# With an allocation for each tensor, an overrun cannot land in its neighbour.
set_property(TEST simulate_cuda_float32 APPEND PROPERTY ENVIRONMENT ANOMLET_SEPARATE_ALLOCATIONS=1)

add_library(suite_cuda_extras OBJECT cuda/extras.cu)
add_cuda_suite(cuda_extras GTest::gtest_main)

file(GLOB simulator_tests CONFIGURE_DEPENDS gpu_simulator/tests/*.cu)
add_library(suite_itself OBJECT ${simulator_tests})
add_simulation(itself LINK gpu_simulator_gtest_hooks GTest::gtest_main)

# simulate_counts_<precision> prints a step's launches and bytes. Only tf32 has limits, so bfloat16 is built on request.
foreach(precision tf32 bfloat16)
  add_library(suite_counts_${precision} OBJECT EXCLUDE_FROM_ALL ../benchmarks/gpu_counts.cu)
  target_compile_definitions(suite_counts_${precision} PRIVATE ANOMLET_COUNTED_PRECISION=${precision})
endforeach()
add_simulation(counts_tf32 ARGUMENTS --check)
add_simulation(counts_bfloat16 ON_REQUEST)
