#pragma once

#include <filesystem>
#include <string>

#include "server/access/access.h"
#include "server/bench/client.h"
#include "server/lobby/lobby.h"
#include "server/site/site.h"

namespace diecast {

/// The real server on a free port of the loopback address, with a data folder that it deletes afterwards, and a
/// credential. Its lobby has yet to be opened.
class LocalServer {
public:
  struct Options {
    TransportOptions transport;
    Lobby::Options lobby;  ///< The id is filled in.
    bool tls = false;
    std::span<const WebAsset> assets;
    std::string public_url;
    std::string database_url;  ///< Empty for what `new_database` gives.
  };

  /// The URL of an empty database, or nothing for SQLite.
  static inline std::function<std::string()> new_database = [] { return std::string(); };

  explicit LocalServer(Options options);

  [[nodiscard]] const std::string& layout_id() const { return lobby.options().layout_id; }

  /// That of a new browser, whose link opens every revision.
  std::string credential_for(Role role, const Scope& scope = {});
  std::string credential_for(const Link& link);

  /// Swaps in a revision. `chip` must outlive the server.
  void reload(const Chip& chip, const std::string& sha256);

  struct Folder {
    Folder();
    ~Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    std::filesystem::path path;
  };

  Folder data;
  const std::string database_url;
  Access access;
  Catalogue catalogue;
  Lobby lobby;
  Rooms rooms;
  Site site;
  Endpoint endpoint;
  std::string credential;

private:
  std::unique_ptr<Transport> transport_;
};

}  // namespace diecast
