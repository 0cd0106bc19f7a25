#include "server/access/commands.h"
#include "server/cli/command_line.h"
#include "server/storage/data_commands.h"

int main(int argc, char** argv) {
  using namespace diecast;
  run_program({.name = "diecast",
               .help = "Shows chip layouts (GDSII and OASIS) in any browser.\n\n"
                       "  diecast chip.gds                      prints a link to open\n"
                       "  diecast chip.gds --lan                the same for a tablet, with a QR code\n"
                       "  diecast render chip.gds -o chip.png   writes a picture\n\n"
                       "Without a command, it serves. Each command has its own --help. Lengths are in micrometres.\n",
               .commands = {serve_command(),
                            link_command(),
                            token_command(),
                            audit_command(),
                            info_command(),
                            render_command(),
                            demo_command(),
                            markers_command(),
                            trace_command(),
                            diff_command(),
                            report_command(),
                            revision_command(),
                            {"data", "Look after what is stored: data backup, data restore, data import, data move"},
                            data_backup_command(),
                            data_restore_command(),
                            data_import_command(),
                            data_move_command(),
                            {"bench", "Measure speed: bench render, bench stream"},
                            bench_render_command(),
                            bench_stream_command()},
               .default_command = "serve",
               .shared_keys = {"data", "database", "public-url", "uploads"}},
              argc, argv);
}
