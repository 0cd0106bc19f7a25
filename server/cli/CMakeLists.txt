find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

# The command line, and the commands that need no network.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /main.cpp$)
add_library(diecast_commands STATIC ${sources})
target_compile_options(diecast_commands PRIVATE -O1)
target_link_libraries(diecast_commands PUBLIC diecast_chip PRIVATE CLI11::CLI11 spdlog::spdlog nlohmann_json::nlohmann_json
  tomlplusplus::tomlplusplus)
# Optimising CLI11 would triple this file's compile time.
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS DIECAST_VERSION="${PROJECT_VERSION}")

add_executable(diecast main.cpp)
target_link_libraries(diecast PRIVATE diecast_commands diecast_server diecast_web_assets)
