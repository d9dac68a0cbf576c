# Every header compiles alone, and two files that include them all link together. Start it with ./dev portable.
file(GLOB_RECURSE headers RELATIVE ${ANOMLET_INCLUDE_DIR} CONFIGURE_DEPENDS ${ANOMLET_INCLUDE_DIR}/*.hpp)
list(FILTER headers EXCLUDE REGEX "/cuda[/.]|metrics/device") # these need nvcc
find_package(CLI11 REQUIRED)

# A header that another includes first is compiled with nothing before it there, so it needs no file of its own.
set(outermost ${headers})
foreach(header IN LISTS headers)
  string(APPEND all "#include <${header}>\n")
  file(STRINGS ${ANOMLET_INCLUDE_DIR}/${header} first REGEX "^#(include|if)" LIMIT_COUNT 1)
  if(first MATCHES "^#include <(.+)>")
    list(REMOVE_ITEM outermost ${CMAKE_MATCH_1})
  endif()
endforeach()

foreach(header IN LISTS outermost)
  string(MAKE_C_IDENTIFIER ${header} name)
  file(CONFIGURE OUTPUT alone/${name}.cpp CONTENT "#include <${header}>\n")
  list(APPEND alone ${CMAKE_CURRENT_BINARY_DIR}/alone/${name}.cpp)
endforeach()
add_library(headers_alone OBJECT ${alone})
target_link_libraries(headers_alone PRIVATE anomlet::anomlet CLI11::CLI11)

file(CONFIGURE OUTPUT first.cpp CONTENT "${all}int main() {}\n")
file(CONFIGURE OUTPUT second.cpp CONTENT "${all}")
add_executable(headers_twice ${CMAKE_CURRENT_BINARY_DIR}/first.cpp ${CMAKE_CURRENT_BINARY_DIR}/second.cpp)
target_link_libraries(headers_twice PRIVATE anomlet::anomlet CLI11::CLI11)
