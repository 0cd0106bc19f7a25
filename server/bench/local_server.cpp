#include "server/bench/local_server.h"

#include <cstdlib>
#include <system_error>

#include "server/access/certificate.h"
#include "server/serving/site_features.h"

namespace diecast {
namespace {

Lobby::Options with_id(Lobby::Options options, Access& access, Catalogue& catalogue) {
  options.catalogue = &catalogue;
  options.layout_id = access.layout_id({});
  return options;
}

}  // namespace

LocalServer::Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "diecast-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path = name;
}

LocalServer::Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

LocalServer::LocalServer(Options options)
    : database_url(options.database_url.empty() ? new_database() : options.database_url),
      access(data.path, database_url),
      catalogue(access, {.places = {""}}),
      lobby(access, with_id(options.lobby, access, catalogue)),
      rooms(access, catalogue, lobby),
      site(access, catalogue, rooms, {.assets = options.assets, .public_url = options.public_url}),
      credential(access.trade(access.make_code(layout_id()), layout_id(), "", "").credential) {
  add_site_features(site);
  if (options.tls) {
    endpoint.certificate = keep_certificate(data.path, {"127.0.0.1"});
    options.transport.tls = {endpoint.certificate, endpoint.certificate};
  }
  transport_ = std::make_unique<Transport>(options.transport);
  endpoint.port = transport_->port();
  transport_->serve(site);
}

std::string LocalServer::credential_for(Role role, const Scope& scope) {
  if (role != Role::kOwner) return credential_for(Link{.role = role, .scope = scope});
  return access.trade(access.make_code(layout_id()), layout_id(), "", "").credential;
}

std::string LocalServer::credential_for(const Link& link) {
  return access.trade(access.links().make(layout_id(), link).code, layout_id(), "", "").credential;
}

void LocalServer::reload(const Chip& chip, const std::string& sha256) {
  lobby.reload({std::shared_ptr<const Chip>(), &chip}, sha256);
}

}  // namespace diecast
