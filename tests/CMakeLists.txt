find_package(GTest REQUIRED)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE . ../examples)
target_link_libraries(test_support INTERFACE GTest::gtest)
target_compile_definitions(test_support INTERFACE ANOMLET_FIXTURE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

# With a sanitizer, optimising takes several times longer than it saves.
set(light_optimisation -O1)
if(CMAKE_CXX_FLAGS MATCHES "sanitize")
  set(light_optimisation -O0)
endif()

# What every back end is compared with: PyTorch's fixtures, and the CPU in float64 with no tuning flags.
add_library(test_oracles STATIC support/fixture.cpp support/exact_cases.cpp)
target_link_libraries(test_oracles PRIVATE anomlet::anomlet PUBLIC test_support)
target_compile_options(test_oracles PRIVATE ${light_optimisation})

# The folders mirror include/anomlet. A *_backend_test.cpp runs on every back end, and any other *_test.cpp once.
file(GLOB_RECURSE backend_tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_backend_test.cpp)
file(GLOB_RECURSE unit_tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_test.cpp)
list(REMOVE_ITEM unit_tests ${backend_tests})
file(GLOB program_tests CONFIGURE_DEPENDS programs/*.cpp)

# The object library suite_<backend>: the tests that every back end has. `bits` is the precision of its products' factors.
function(add_backend_suite backend bits)
  set(sources support/backend_main.cpp ${backend_tests})
  if(bits EQUAL 53) # detectors take float32 features
    list(FILTER sources EXCLUDE REGEX "^(live|video)/")
  endif()
  # As one source file, the suite compiles each kernel once.
  list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" includes ${sources})
  set(suite ${CMAKE_CURRENT_BINARY_DIR}/backend_suite_${backend}.cpp)
  if(backend MATCHES "^cuda")
    cmake_path(REPLACE_EXTENSION suite cu)
  endif()
  file(CONFIGURE OUTPUT ${suite} CONTENT "${includes}")

  add_library(suite_${backend} OBJECT EXCLUDE_FROM_ALL ${suite})
  target_compile_definitions(suite_${backend} PRIVATE ANOMLET_TEST_BACKEND=${backend} ANOMLET_TEST_BITS=${bits})
  target_link_libraries(suite_${backend} PUBLIC test_support ${ARGN})
  if(backend MATCHES "^checking")
    target_compile_definitions(suite_${backend} PRIVATE ANOMLET_TEST_CHECKING)
    target_compile_options(suite_${backend} PRIVATE -O0)
  endif()
endfunction()

# The program test_<name>, and its test.
function(add_suite_program name)
  add_executable(test_${name})
  target_link_libraries(test_${name} PRIVATE suite_${name} ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

add_backend_suite(cpu_float32 24 anomlet::tuned)
add_backend_suite(cpu_double 53 anomlet::anomlet)
add_backend_suite(checking_double 53 anomlet::anomlet)
add_backend_suite(checking_float32 24 anomlet::anomlet) # never built: clang-tidy reads it, as it has every test
foreach(backend cpu_float32 checking_float32)
  target_compile_definitions(suite_${backend} PRIVATE ANOMLET_TEST_CPU_PRECISIONS)
endforeach()
target_compile_options(suite_cpu_double PRIVATE ${light_optimisation})
foreach(backend cpu_float32 cpu_double checking_double)
  add_suite_program(${backend} test_oracles)
endforeach()

# The command must fail, briefly, with a message that holds `expected`.
function(add_misuse_test name expected)
  add_test(NAME misuse_${name}
           COMMAND ${CMAKE_COMMAND} "-DEXPECTED=${expected}" -P ${CMAKE_CURRENT_SOURCE_DIR}/misuse/expect_failure.cmake --
                   ${ARGN} -isystem ${ANOMLET_INCLUDE_DIR})
endfunction()

# The message must name the concept itself, as g++ or clang quotes it, and not just a file or a macro with a like name.
function(add_concept_misuse_tests file)
  foreach(concept IN LISTS ARGN)
    add_misuse_test(${concept} "[^_/a-z]${concept}[<']" ${CMAKE_CXX_COMPILER} -std=c++23 -fsyntax-only
                    -DMISUSE_${concept} -I${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/misuse/${file})
  endforeach()
endfunction()
add_concept_misuse_tests(policies.cpp backend count_rule ranking_key magnitude_form distance_decay bank_choice)
add_concept_misuse_tests(model.cpp video_model)

option(ANOMLET_TEST_CUDA "Build the CUDA tests, where there is nvcc, for a GPU and for the simulator" ${ANOMLET_CUDA_PROGRAMS})
if(ANOMLET_TEST_CUDA AND TARGET anomlet::cuda)
  add_subdirectory(gpu_simulator)
  include(cuda/suites.cmake)
  add_misuse_test(unmarked_function "calling a __host__ function" ${CMAKE_CUDA_COMPILER} -std=c++20
                  --expt-relaxed-constexpr -c -o unmarked.o ${CMAKE_CURRENT_SOURCE_DIR}/misuse/unmarked_function.cu)
endif()

function(add_host_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES")
  add_executable(test_${name} ${test_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_support GTest::gtest_main anomlet::tables)
  target_compile_options(test_${name} PRIVATE $<IF:$<STREQUAL:${name},unit>,${light_optimisation},-O0>)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

add_host_tests(unit SOURCES ${unit_tests})
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize") # a sanitizer replaces the allocator too
  foreach(model rtfm urdmu)
    add_host_tests(${model}_allocation SOURCES video/allocation.cpp)
    anomlet_link_models(test_${model}_allocation ${model}_model)
  endforeach()
endif()
add_host_tests(programs SOURCES ${program_tests})
# One file compiles the headers that they all include only once.
set_target_properties(test_unit test_programs PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(test_programs PRIVATE ANOMLET_PROGRAM_DIR="$<TARGET_FILE_DIR:rtfm>")
add_dependencies(test_programs rtfm urdmu bn_wvad minimal embed studies tgn tgn_live tutorial evaluate synthesise)

add_test(NAME extending COMMAND extending)
add_test(NAME first_program COMMAND first_program)
set_tests_properties(first_program PROPERTIES PASS_REGULAR_EXPRESSION "unseen videos: 0.99") # as the guide shows

foreach(route installed subdirectory git metrics versions examples models released)
  add_test(NAME package_${route}
           COMMAND ${CMAKE_COMMAND} -DROUTE=${route} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR}
                   -DCOMPILER=${CMAKE_CXX_COMPILER} -DLAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
                   "-DPREFIXES=${CMAKE_PREFIX_PATH}" -P ${CMAKE_CURRENT_SOURCE_DIR}/package/check.cmake)
endforeach()

set_tests_properties(package_released PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")

# The longest start first.
set_tests_properties(programs PROPERTIES COST 200)
set_tests_properties(package_examples package_models package_released PROPERTIES COST 100)

foreach(script docs_snippets layers layers_test)
  add_test(NAME ${script} COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${CMAKE_CURRENT_BINARY_DIR}
                                  -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
endforeach()
add_test(NAME gpu_stages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cuda/run_test)
find_package(Python3 3.10 QUIET COMPONENTS Interpreter) # ./dev test works without it, and CI has it for linting
if(Python3_FOUND)
  add_test(NAME docs_names COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/docs_names.py ${PROJECT_SOURCE_DIR})
endif()

option(ANOMLET_TEST_HEADERS "Compile each header alone" OFF)
if(ANOMLET_TEST_HEADERS)
  add_subdirectory(portability)
endif()
