#include "bench/service/soak_site.h"

#include <fmt/core.h>

#include "layout/demo/demo_chip.h"
#include "layout/demo/gds_writer.h"
#include "server/access/token.h"
#include "tests/server/harness.h"
#include "tests/support/random_edits.h"

namespace diecast {

SoakSite::SoakSite(const Options& options) {
  const std::filesystem::path library = folder.path() / "library";
  create_directory(library);
  Layout chip = make_demo_chip(options.scale);
  const CellIndex top = chip.top_cells.at(0);
  top_cell = chip.cells[top].name;
  const std::string vendors_cell = chip.cells[chip.cells[top].placements.at(0).cell].name;
  for (uint32_t seed = 1; seed <= 3; ++seed) {
    edit_at_random(chip, top, seed, 3);
    write_gds(chip, folder.path() / "revision.gds");
    revisions.push_back(contents_of(folder.path() / "revision.gds"));
  }
  for (uint32_t number = 0; number < options.layouts; ++number) {
    layouts.push_back({fmt::format("chip{}.gds", number)});
    write(layouts.back().name, revisions[number % revisions.size()]);
  }
  write("corrupt.gds", revisions[0].substr(0, revisions[0].size() / 2));
  write_gds(make_demo_chip(options.scale * 60), library / "huge.gds");

  Arguments arguments = {library, "--uploads", folder.path() / "uploads", "--idle-minutes", "0.1"};
  arguments.insert(arguments.end(), {"--max-memory", std::to_string(options.max_memory_mb)});
  if (options.postgresql) arguments.insert(arguments.end(), {"--database", database.emplace().url()});
  endpoint = server.emplace(arguments, options.device).endpoint;
  owner = Holder::trading(endpoint, server->code());
  const std::map<std::string, std::string> ids = owner.layout_ids(endpoint);
  corrupt_id = ids.at("corrupt.gds");
  huge_id = ids.at("huge.gds");
  for (Shelved& layout : layouts) {
    layout.id = ids.at(layout.name);
    TestViewer host(endpoint, layout.id, owner.credential);
    host.until(wire::ServerMessage::kLayout);
    layout.guest = invite(host, endpoint, layout.id);
    layout.vendor = invite(host, endpoint, layout.id, vendors_cell);
  }
}

void SoakSite::write(const std::string& name, const std::string& bytes) const {
  rename(folder.write(random_token(), bytes), folder.path() / "library" / name);
}

}  // namespace diecast
