#include "bench/commands.h"
#include "server/cli/command_line.h"

int main(int argc, char** argv) {
  using namespace diecast;
  run_program({.name = "diecast_bench",
               .help = "What the scripts in bench/ need besides diecast itself.",
               .commands = {shape_command(), convert_command(), copies_command(), edit_command(), triangles_command(),
                            neighbours_command(), hiding_command(), marker_browsing_command(), comments_command(),
                            socket_command(), survey_command(), room_command(), library_command(), listing_command(),
                            storage_command(), trace_samples_command()}},
              argc, argv);
}
