# Checks which files may include which, in the tree at SOURCE. docs/design.md explains the rules, and
# layers_test.cmake plants a violation of each.
cmake_minimum_required(VERSION 4.4)

# The folders of include/anomlet, lowest first. A folder may include its own row and those before it.
set(rows
    "core"
    "backend metrics"
    "autograd interop"
    "ops"
    "nn optim"
    "mil temporal memory latent losses"
    "live"
    "video stream"
    "io"
    "data"
    "report"
    "train"
    "cli"
    "anomlet") # <anomlet/anomlet.hpp>

# Files of a task's folder that serve both tasks.
set(shared_by_tasks live/alarm.hpp)
# The folders whose own files serve both tasks, and the documented entry points there that lead to one task.
set(task_free_folders "data|report|train|cli")
set(entry_points train/runner.hpp cli.hpp)
# What a model's own header may include. stream/ has the blocks of a stream model.
set(blocks "core|autograd|ops|nn|optim|mil|temporal|memory|latent|losses|stream")

function(violation)
  string(JOIN "" text ${ARGN})
  message("${text}")
  set_property(GLOBAL PROPERTY violated TRUE)
endfunction()

# The files that `file` includes: the library's relative to include/anomlet, and its neighbours as absolute paths.
function(read_includes result file)
  file(STRINGS ${file} lines REGEX "^ *# *include *(<anomlet/|\")")
  cmake_path(GET file PARENT_PATH folder)
  set(found "")
  foreach(line IN LISTS lines)
    if(line MATCHES "[<\"]anomlet/([^>\"]+)")
      list(APPEND found ${CMAKE_MATCH_1})
    elseif(line MATCHES "\"([^\"]+)\"")
      cmake_path(ABSOLUTE_PATH CMAKE_MATCH_1 BASE_DIRECTORY ${folder} NORMALIZE OUTPUT_VARIABLE path)
      string(REPLACE "${library}/" "" path ${path})
      list(APPEND found ${path})
    endif()
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Follows the lists named <edges>_<node> from `start`. Sets `result` to a shortest chain "start -> ... -> goal" that
# ends at one of the goals, or to nothing.
function(find_chain result edges start)
  set(queue ${start})
  set(chain_${start} ${start})
  while(queue)
    list(POP_FRONT queue node)
    foreach(next IN LISTS ${edges}_${node})
      if(next IN_LIST ARGN)
        set(${result} "${chain_${node}} -> ${next}" PARENT_SCOPE)
        return()
      elseif(NOT DEFINED chain_${next})
        set(chain_${next} "${chain_${node}} -> ${next}")
        list(APPEND queue ${next})
      endif()
    endforeach()
  endwhile()
  set(${result} "" PARENT_SCOPE)
endfunction()

set(rank 0)
foreach(row IN LISTS rows)
  separate_arguments(row)
  foreach(folder IN LISTS row)
    set(rank_${folder} ${rank})
    list(APPEND folders ${folder})
  endforeach()
  math(EXPR rank "${rank} + 1")
endforeach()

# An umbrella header, such as ops.hpp or data/video_files.hpp, belongs to the folder of its name.
cmake_path(ABSOLUTE_PATH SOURCE NORMALIZE)
cmake_path(APPEND SOURCE include anomlet OUTPUT_VARIABLE library)
file(GLOB_RECURSE headers RELATIVE ${library} ${library}/*.hpp)
if(NOT headers)
  message(FATAL_ERROR "${library} has no headers")
endif()
foreach(header IN LISTS headers)
  read_includes(includes_${header} ${library}/${header})
  string(REGEX REPLACE "(_files)?\\.hpp$" "" path ${header})
  if(IS_DIRECTORY ${library}/${path})
    string(APPEND path /)
  endif()
  if(header IN_LIST shared_by_tasks)
    continue()
  elseif(path MATCHES "^live/|(^|/)video/")
    list(APPEND video_headers ${header})
  elseif(path MATCHES "(^|/)stream/")
    list(APPEND stream_headers ${header})
  endif()
endforeach()
set(task_headers ${video_headers} ${stream_headers})

foreach(header IN LISTS headers)
  string(REGEX MATCH "^[^/.]+" folder ${header})
  if(NOT DEFINED rank_${folder})
    violation("${header}: ${folder}/ is in no layer")
    continue()
  endif()
  foreach(included IN LISTS includes_${header})
    string(REGEX MATCH "^[^/.]*" other ${included})
    if(NOT included IN_LIST headers)
      violation("${header} includes ${included}, which does not exist")
    elseif(rank_${other} GREATER rank_${folder})
      violation("${header} includes a higher layer: ${included}")
    elseif(NOT other STREQUAL folder) # a cycle through a higher layer is reported just above
      list(APPEND uses_${folder} ${other})
    endif()
    if(folder MATCHES "^(${task_free_folders})$" AND NOT header IN_LIST task_headers AND NOT header IN_LIST entry_points
       AND included IN_LIST task_headers)
      violation("${header} serves both tasks, but includes ${included}")
    endif()
  endforeach()
endforeach()

foreach(folder IN LISTS folders)
  find_chain(chain uses ${folder} ${folder})
  if(chain)
    violation("folders include each other: ${chain}")
  endif()
endforeach()

function(keep_apart task other)
  foreach(header IN LISTS ${task}_headers)
    find_chain(chain includes ${header} ${${other}_headers})
    if(chain)
      violation("${task} code includes ${other} code: ${chain}")
    endif()
  endforeach()
endfunction()
keep_apart(video stream)
keep_apart(stream video)

file(GLOB_RECURSE examples RELATIVE ${SOURCE} ${SOURCE}/examples/*.hpp ${SOURCE}/examples/*.cpp ${SOURCE}/examples/*.cu)
foreach(example IN LISTS examples)
  file(READ ${SOURCE}/${example} code)
  string(REGEX REPLACE "//[^\n]*" "" code "${code}")
  if(code MATCHES "include *[<\"][^\n]*/detail/[^\n]*|[a-z_]*detail *::[a-z_]*|namespace [a-z_:= ]*detail *[;{]")
    violation("${example} uses what is not public: ${CMAKE_MATCH_0}")
  endif()

  if(example MATCHES "/model\\.hpp$")
    cmake_path(APPEND SOURCE ${example} OUTPUT_VARIABLE queue)
    set(seen "")
    while(queue) # the model, and the example's own headers that it includes
      list(POP_FRONT queue file)
      if(NOT IS_ABSOLUTE ${file})
        if(NOT file MATCHES "^(${blocks})[/.]")
          violation("${example} includes more than blocks: ${file}")
        endif()
      elseif(EXISTS ${file} AND NOT file IN_LIST seen)
        list(APPEND seen ${file})
        read_includes(included ${file})
        list(APPEND queue ${included})
      endif()
    endwhile()
  endif()
endforeach()

get_property(violated GLOBAL PROPERTY violated)
if(violated)
  message(FATAL_ERROR "the layer rules are broken, as listed above")
endif()
