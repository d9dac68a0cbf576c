add_custom_target(programs) # the examples and benchmarks, without the tests
foreach(example blocks rtfm urdmu tgn tutorial evaluate synthesise)
  add_subdirectory(${example})
  add_dependencies(programs ${example})
endforeach()
