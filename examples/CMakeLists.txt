add_custom_target(programs) # the examples and benchmarks, without the tests
foreach(example first_program blocks minimal rtfm urdmu bn_wvad tgn tutorial extending evaluate synthesise)
  block()
    if(ANOMLET_QUICK_BUILD AND example MATCHES "rtfm|urdmu|bn_wvad") # the CUDA tests compile these models anyway
      set(ANOMLET_CUDA_PROGRAMS OFF)
    endif()
    add_subdirectory(${example})
  endblock()
  add_dependencies(programs ${example})
endforeach()
add_dependencies(programs embed tgn_live portable_commands)
