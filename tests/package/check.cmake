# Uses the library from another project, by one ROUTE, as its README says to.
set(work ${BUILD}/package-tests/${ROUTE})
file(REMOVE_RECURSE ${work})
file(MAKE_DIRECTORY ${work})
function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Every project is built in the same place, so that ccache compiles a main.cpp that they share only once.
function(build_copy_of)
  file(REMOVE_RECURSE ${work}/source ${work}/build)
  file(COPY ${ARGN} DESTINATION ${work}/source)
  string(JOIN "\;" prefixes ${work}/prefix ${PREFIXES})
  execute_process(COMMAND ${CMAKE_COMMAND} -S source -B build -G Ninja --no-warn-unused-cli -DROUTE=${ROUTE} -DANOMLET_SOURCE=${SOURCE}
                          -DANOMLET_URL=file://${work}/repository -DANOMLET_CUDA=${CUDA} -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=
                          "-DCMAKE_PREFIX_PATH=${prefixes}" -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_COMPILER_LAUNCHER=${LAUNCHER}
                  WORKING_DIRECTORY ${work} COMMAND_ERROR_IS_FATAL ANY)
  run(${CMAKE_COMMAND} --build build -j 2)
endfunction()

if(ROUTE MATCHES "installed|examples")
  run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix)
elseif(ROUTE STREQUAL "git")
  # A repository of its own, so that the test sees uncommitted changes and needs none here.
  file(COPY ${SOURCE}/CMakeLists.txt ${SOURCE}/cmake ${SOURCE}/include DESTINATION ${work}/repository)
  run(git -C repository init -q -b main)
  run(git -C repository add .)
  run(git -C repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -q -m Copy)
endif()

if(ROUTE STREQUAL "examples")
  set(CUDA OFF) # looking for a compiler takes seconds each time
  file(GLOB projects RELATIVE ${SOURCE}/examples ${SOURCE}/examples/*/CMakeLists.txt)
  list(TRANSFORM projects REPLACE "/.*" "")
  foreach(example IN LISTS projects)
    build_copy_of(${SOURCE}/examples/${example}/)
    run(${work}/build/${example} --help)
    file(STRINGS ${work}/build/build.ninja tuned REGEX "=native")
    if(tuned)
      message(FATAL_ERROR "${example} is tuned for this machine, which it did not ask for")
    endif()
  endforeach()
else()
  set(CUDA ON)
  build_copy_of(${CMAKE_CURRENT_LIST_DIR}/CMakeLists.txt ${SOURCE}/examples/blocks/main.cpp)
  run(${work}/build/app)
endif()
