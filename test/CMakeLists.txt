add_subdirectory(unit)

# A test builds this against an installed Plait; the target shows it to the linter.
add_library(PlaitConsumer OBJECT EXCLUDE_FROM_ALL ../examples/cpp/main.cpp)
