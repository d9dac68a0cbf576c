# Uses the library from another project, by one ROUTE, as its README says to.
set(work ${BUILD}/package-tests/${ROUTE})
file(REMOVE_RECURSE ${work})
function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

if(ROUTE STREQUAL "example")
  file(COPY ${SOURCE}/examples/rtfm/ DESTINATION ${work}/source)
  set(program rtfm --help)
else()
  file(COPY ${CMAKE_CURRENT_LIST_DIR}/CMakeLists.txt ${SOURCE}/examples/blocks/main.cpp DESTINATION ${work}/source)
  set(program consumer)
endif()
if(ROUTE MATCHES "installed|example")
  run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix)
endif()
string(JOIN "\;" prefixes ${work}/prefix ${PREFIXES})
execute_process(COMMAND ${CMAKE_COMMAND} -S source -B build -G Ninja --no-warn-unused-cli -DROUTE=${ROUTE} -DANOMLET_SOURCE=${SOURCE}
                        -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG= "-DCMAKE_PREFIX_PATH=${prefixes}"
                        -DCMAKE_CXX_COMPILER=${COMPILER} -DCMAKE_CXX_COMPILER_LAUNCHER=${LAUNCHER}
                WORKING_DIRECTORY ${work} COMMAND_ERROR_IS_FATAL ANY)
run(${CMAKE_COMMAND} --build build)
run(${work}/build/${program})
