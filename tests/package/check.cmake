# Uses the library from other projects, as its README says to. ROUTE picks one of the check_ functions below.
cmake_minimum_required(VERSION 4.4)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(work ${BUILD}/package-tests/${ROUTE})
file(REMOVE_RECURSE ${work})
file(MAKE_DIRECTORY ${work})

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# The command must fail with a message that matches `expected`.
function(expect_failure expected)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  string(REGEX REPLACE "[ \n]+" " " output "${output}")
  if(status EQUAL 0 OR NOT output MATCHES "${expected}")
    message(FATAL_ERROR "wanted a failure that says '${expected}'; got status ${status} and:\n${output}")
  endif()
endfunction()

# Makes these files the project. Every project is in the same place, so ccache compiles a file that they share only once.
function(copy_project)
  file(REMOVE_RECURSE ${work}/source ${work}/build)
  file(COPY ${ARGN} DESTINATION ${work}/source)
endfunction()

file(WRITE ${work}/options.cmake "set(CMAKE_PREFIX_PATH \"${work}/prefix;${PREFIXES}\" CACHE STRING \"\")\n")
# Nothing is optimised, and CUDA is looked for only where a check turns it on, since each costs seconds.
set(configure ${CMAKE_COMMAND} -S source -B build -G Ninja --no-warn-unused-cli -C options.cmake -DANOMLET_SOURCE=${SOURCE}
              -DANOMLET_CUDA=OFF -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG= -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
              -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_COMPILER_LAUNCHER=${LAUNCHER})
set(build ${CMAKE_COMMAND} --build build -j 1) # ctest runs several tests at once

# The three ways to get the library, each with examples/blocks as the program.

function(build_consumer)
  copy_project(${here}/CMakeLists.txt ${SOURCE}/examples/blocks/main.cpp)
  run(${configure} -DROUTE=${ROUTE} -DANOMLET_CUDA=ON ${ARGN})
  run(${build})
  run(${work}/build/app)
endfunction()

function(check_installed)
  build_consumer()
endfunction()

function(check_subdirectory)
  build_consumer()
endfunction()

function(check_git)
  # A repository of its own, so that the test sees uncommitted changes and needs none here.
  file(COPY ${SOURCE}/CMakeLists.txt ${SOURCE}/cmake ${SOURCE}/include DESTINATION ${work}/repository)
  run(git -C repository init -q -b main)
  run(git -C repository add .)
  run(git -C repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -q -m Copy)
  build_consumer(-DANOMLET_URL=file://${work}/repository)
endfunction()

# On a machine with no other package the metrics work, and asking for more says what is missing.
function(check_metrics)
  set(bare_machine Eigen3 xtensor nlohmann_json CLI11 Iconv)
  list(TRANSFORM bare_machine REPLACE ".+" "-DCMAKE_DISABLE_FIND_PACKAGE_\\0=ON")
  copy_project(${here}/metrics/)
  foreach(way metrics "" subdirectory)
    run(${configure} ${bare_machine} -DFIND=${way})
    run(${build})
    run(${work}/build/app)
  endforeach()

  # Those packages' headers may still be on the compiler's own path, so look at what it read.
  execute_process(COMMAND ninja -C ${work}/build -t deps OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  if(NOT headers MATCHES "anomlet/metrics.hpp" OR headers MATCHES "/(Eigen|xtensor|nlohmann|CLI)/|/(omp|utf8proc)\\.h")
    message(FATAL_ERROR "<anomlet/metrics.hpp> reads another package's header: ${CMAKE_MATCH_0}")
  endif()

  set(no_eigen "needs Eigen3 3.4 or later, which was not found")
  expect_failure("Error.*${no_eigen}" ${configure} -DFIND=subdirectory -DALSO_LINK=anomlet::anomlet)
  expect_failure("Error.*${no_eigen}" ${configure} -DFIND= -DALSO_LINK=anomlet::native)
  expect_failure("Error.*${no_eigen}.*xtensor.*nlohmann_json" ${configure} -DFIND=anomlet -DALSO_LINK=)
  expect_failure("Error.*needs CLI11.*${no_eigen}.*utf8proc" ${configure} -DFIND=video_cli)
  expect_failure("Error.*anomlet::metric is not a target" ${configure} -DFIND=metric)
endfunction()

# A compiler or package that is too old is named, with the version that was found.
function(check_versions)
  copy_project(${here}/metrics/)
  set(packages Eigen3 xtensor nlohmann_json)
  set(targets Eigen3::Eigen xtensor nlohmann_json::nlohmann_json)
  set(minimums 3.4 0.24 3.10)
  set(versions 3.3.9 0.23.10 3.9.1)
  foreach(package target minimum version IN ZIP_LISTS packages targets minimums versions)
    file(WRITE ${work}/old/${package}Config.cmake "add_library(${target} INTERFACE IMPORTED)\n")
    file(WRITE ${work}/old/${package}ConfigVersion.cmake "set(PACKAGE_VERSION ${version})\n")
    expect_failure("Error.*needs ${package} ${minimum} or later, but found ${version}"
                   ${configure} -U*_DIR -D${package}_DIR=${work}/old -DFIND= -DALSO_LINK=anomlet::anomlet)
  endforeach()
  expect_failure("Error.*or later, but found 11.4" ${configure} -U*_DIR -DPRETEND_COMPILER_VERSION=11.4)
endfunction()

# Each example is a project of its own when it is copied out. The main build compiles and links the same files with the
# same targets, so here it is enough to configure each and find all its headers. One is also built and run.
function(check_examples)
  file(GLOB projects RELATIVE ${SOURCE}/examples ${SOURCE}/examples/*/CMakeLists.txt)
  list(TRANSFORM projects REPLACE "/.*" "")
  foreach(example IN LISTS projects)
    copy_project(${SOURCE}/examples/${example}/)
    run(${configure} -DCMAKE_CXX_SCAN_FOR_MODULES=OFF) # else a command needs a file that only the build writes
    file(READ ${work}/build/compile_commands.json commands)
    if(commands MATCHES "=native")
      message(FATAL_ERROR "${example} is tuned for this machine, which it did not ask for")
    endif()
    string(JSON count LENGTH "${commands}")
    math(EXPR last "${count} - 1")
    foreach(i RANGE ${last})
      string(JSON command GET "${commands}" ${i} command)
      string(REGEX REPLACE " -o [^ ]+" " -M -o headers.d" command "${command}")
      separate_arguments(command UNIX_COMMAND "${command}")
      run(${command})
    endforeach()
    if(example STREQUAL "minimal")
      run(${build} --target minimal)
      run(${work}/build/minimal --help)

      # The installed archive of the commands serves only a project that would compile the same code.
      if(commands MATCHES "compiled_commands.cpp")
        message(FATAL_ERROR "minimal compiles the commands, though the package has them ready")
      endif()
      foreach(difference -DANOMLET_NATIVE=ON "-DANOMLET_NATIVE=OFF;-DCMAKE_CXX_FLAGS=-D_GLIBCXX_DEBUG")
        run(${configure} ${difference})
        file(STRINGS ${work}/build/compile_commands.json compiled REGEX "compiled_commands.cpp")
        if(NOT compiled)
          message(FATAL_ERROR "with ${difference}, minimal links an archive that was built without it")
        endif()
      endforeach()
    endif()
  endforeach()
endfunction()

# A model works from a static and from a shared library, and a program that has none does not link.
function(check_models)
  file(GLOB model ${SOURCE}/examples/minimal/*.hpp)
  copy_project(${here}/models/ ${model})
  run(${configure})
  run(${build})
  foreach(program static_service shared_service static_program shared_program)
    execute_process(COMMAND ${work}/build/${program} ${SOURCE}/tests/fixtures/version-1/armed.safetensors
                    OUTPUT_VARIABLE score COMMAND_ERROR_IS_FATAL ANY)
    if(NOT score STREQUAL "0.4344\n") # the first line of watch.jsonl, beside the weights
      message(FATAL_ERROR "${program} gives the score ${score}")
    endif()
  endforeach()
  expect_failure("undefined.*linked_models" ${build} --target no_model)
endfunction()

# The examples that release 0.1's manual shows build and run, unchanged, against today's package.
function(check_released)
  set(release e5d5be0)
  set(examples blocks extending minimal tutorial)
  list(TRANSFORM examples PREPEND examples/ OUTPUT_VARIABLE folders)
  execute_process(COMMAND git -C ${SOURCE} cat-file -e ${release} RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    message("SKIPPED: this checkout has no commit ${release}")
    return()
  endif()
  run(git -C ${SOURCE} archive -o ${work}/release.tar ${release} ${folders})
  file(ARCHIVE_EXTRACT INPUT ${work}/release.tar DESTINATION ${work})
  foreach(example IN LISTS examples)
    copy_project(${work}/examples/${example}/)
    run(${configure})
    run(${build} --target ${example})
    run(${work}/build/${example} --help)
  endforeach()
endfunction()

if(NOT ROUTE MATCHES "^(subdirectory|git)$")
  execute_process(COMMAND ${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endif()
cmake_language(CALL check_${ROUTE})
