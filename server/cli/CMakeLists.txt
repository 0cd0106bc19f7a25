find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)

# What all commands share, the server's included.
add_library(diecast_chip STATIC arguments.cpp choose_technology.cpp dense_spot.cpp fence.cpp open_chip.cpp
  png_writer.cpp terminal.cpp view_arguments.cpp)
target_link_libraries(diecast_chip PUBLIC diecast_renderer PRIVATE TBB::tbb spdlog::spdlog ZLIB::ZLIB)

# The command line, and the commands that need no network.
add_library(diecast_commands STATIC
  completion.cpp generate_command.cpp option_values.cpp settings.cpp
  diff_command.cpp diff_printing.cpp
  bench_render_command.cpp benchmarking.cpp command_line.cpp demo_command.cpp info_command.cpp picture_files.cpp
  render_command.cpp trace_command.cpp space_options.cpp)
target_compile_options(diecast_commands PRIVATE -O1)
target_link_libraries(diecast_commands PUBLIC diecast_chip PRIVATE CLI11::CLI11 spdlog::spdlog nlohmann_json::nlohmann_json
  tomlplusplus::tomlplusplus)
# Optimising CLI11 would triple this file's compile time.
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS DIECAST_VERSION="${PROJECT_VERSION}")

add_executable(diecast main.cpp)
target_link_libraries(diecast PRIVATE diecast_commands diecast_server diecast_web_assets)
