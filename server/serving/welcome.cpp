#include "server/serving/welcome.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "layout/error.h"
#include "server/access/access.h"
#include "server/base/qr_code.h"
#include "server/compare/side_rights.h"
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

/// systemd names the device and inode of its stream, which a child's output need no longer be. See systemd.exec(5).
bool prints_to_journal() {
  const char* stream = std::getenv("JOURNAL_STREAM");
  struct stat output{};
  return stream != nullptr && fstat(STDOUT_FILENO, &output) == 0 &&
         fmt::format("{}:{}", output.st_dev, output.st_ino) == stream;
}

}  // namespace

bool prints_link(const ServeOptions& options) {
  return !options.sign_in.enabled() && !options.no_link && !prints_to_journal();
}

Welcome::Welcome(Site& site, const ServeOptions& options)
    : site_(site), options_(options), compared_id_(admit_compared(site, options.compare)) {
  if (site.catalogue.is_library()) return;
  // For `diecast link`, which shares the revision on show.
  site.rooms.on_hashed.emplace_back([this](Lobby& /*lobby*/, const std::string& sha256) {
    const std::scoped_lock lock(mutex_);
    sha256_ = sha256;
    announce();
  });
}

std::string Welcome::open() {
  const std::scoped_lock lock(mutex_);
  announce();
  if (!prints_link(options_)) {
    if (!options_.sign_in.enabled()) {
      spdlog::info("For an owner's link, run diecast link as this user, with the same --config or --data");
    }
    return "";
  }
  Catalogue& catalogue = site_.catalogue;
  const std::string code = catalogue.is_library() ? site_.access.make_library_code(catalogue.places())
                                                  : site_.access.make_code(catalogue.all()->at(0).id);
  const std::string link =
      link_with_code(site_.options.address, code) + (compared_id_.empty() ? "" : "&compare=" + compared_id_);
  return fmt::format("Open: {}\n{}", link, options_.lan ? terminal_qr_code(link) : "");
}

void Welcome::announce() {
  if (site_.catalogue.is_library())
    return site_.access.announce_library(site_.options.address, site_.catalogue.places());
  site_.access.announce(site_.options.address, site_.catalogue.all()->at(0).id, sha256_);
}

}  // namespace diecast
