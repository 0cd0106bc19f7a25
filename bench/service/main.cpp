#include "bench/service/commands.h"
#include "server/cli/command_line.h"

int main(int argc, char** argv) {
  using namespace diecast;
  run_program({.name = "diecast_service_bench",
               .help = "Trials of the program diecast, which must lie beside this one, as a service.",
               .commands = {failover_command(), soak_command()}},
              argc, argv);
}
