#include "server/bench/local_library.h"

#include <algorithm>

#include "server/serving/site_features.h"

namespace diecast {
namespace {

Rooms::Options with_encoders(Rooms::Options options) {
  if (!options.encoders.valid()) options.encoders = std::async(std::launch::async, working_encoders, encoder_table());
  return options;
}

}  // namespace

LocalLibrary::LocalLibrary(Options options)
    : database_url(options.database_url.empty() ? LocalServer::new_database() : options.database_url),
      access(data.path, database_url),
      catalogue(access, options.catalogue),
      rooms(access, catalogue, with_encoders(std::move(options.rooms))),
      site(access, catalogue, rooms, {.public_url = options.public_url}) {
  add_site_features(site);
  if (options.furnish) options.furnish(site);
  endpoint.port = transport_.port();
  transport_.serve(site);
}

std::string LocalLibrary::id_of(const std::string& name) {
  const auto all = catalogue.all();
  const auto found = std::ranges::find(*all, name, &Listed::name);
  if (found == all->end()) throw std::invalid_argument("the library has no " + name);
  return found->id;
}

std::string LocalLibrary::owner_of(const std::string& layout_id) {
  return access.trade(access.make_code(layout_id), layout_id, "", "").credential;
}

}  // namespace diecast
