add_custom_target(programs) # the examples and benchmarks, without the tests
foreach(example blocks minimal rtfm urdmu bn_wvad tgn tutorial extending evaluate synthesise)
  add_subdirectory(${example})
  add_dependencies(programs ${example})
endforeach()
add_dependencies(programs embed tgn_live)

# These have the same main.cpp, so in this tree it is compiled once.
find_package(CLI11 REQUIRED)
add_library(video_main OBJECT rtfm/main.cpp)
target_link_libraries(video_main PRIVATE CLI11::CLI11 anomlet::tuned anomlet::tables)
set_target_properties(minimal rtfm urdmu bn_wvad tutorial PROPERTIES SOURCES $<TARGET_OBJECTS:video_main>)
