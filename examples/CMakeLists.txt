add_subdirectory(rtfm)
add_subdirectory(evaluate)
add_subdirectory(synthesise)
