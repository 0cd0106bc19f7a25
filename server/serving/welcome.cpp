#include "server/serving/welcome.h"

#include <spdlog/spdlog.h>

#include "layout/error.h"
#include "server/access/access.h"
#include "server/compare/side_rights.h"
#include "server/qr_code.h"
#include "server/serving/serve_options.h"
#include "server/site/site.h"

namespace diecast {
namespace {

/// Opens the file of `--compare` to the layout's owners, and returns its id. Empty unless that names a file.
std::string admit_compared(Site& site, const std::string& file) {
  std::error_code ignored;
  if (file.empty() || std::filesystem::is_directory(file, ignored)) return "";
  if (!std::filesystem::is_regular_file(file, ignored)) {
    throw InputError(fmt::format("--compare: {}: there is no such file", file));
  }
  const std::string served_id = site.catalogue.all()->at(0).id;
  const std::string id = site.access.layout_id(file);
  if (id == served_id) throw InputError("--compare takes another file than the one that is served");
  SideRights(site.access.database(), served_id).share(id, "", true);
  return id;
}

}  // namespace

Welcome::Welcome(Site& site, const ServeOptions& options)
    : site_(site), options_(options), compared_id_(admit_compared(site, options.compare)) {
  // For `diecast link`, which shares the revision on show.
  site.rooms.on_hashed.emplace_back([this](Lobby& /*lobby*/, const std::string& sha256) {
    try {
      const std::scoped_lock lock(mutex_);
      sha256_ = sha256;
      announce();
    } catch (const InputError& error) {
      spdlog::error("{}", error.what());
    }
  });
}

std::string Welcome::open() {
  const std::scoped_lock lock(mutex_);
  announce();
  const std::string code = site_.access.make_code(site_.catalogue.all()->at(0).id);
  const std::string link =
      link_with_code(site_.options.address, code) + (compared_id_.empty() ? "" : "&compare=" + compared_id_);
  return fmt::format("Open: {}\n{}", link, options_.lan ? terminal_qr_code(link) : "");
}

void Welcome::announce() {
  site_.access.announce(site_.options.address, site_.catalogue.all()->at(0).id, sha256_);
}

}  // namespace diecast
