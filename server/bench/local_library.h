#pragma once

#include "server/bench/local_server.h"

namespace diecast {

/// The real server over folders, on a free port of the loopback address, with a data folder that it deletes afterwards.
class LocalLibrary {
public:
  struct Options {
    Catalogue::Options catalogue;
    Rooms::Options rooms;                ///< Without encoders, it takes those that work.
    std::function<void(Site&)> furnish;  ///< Called before anybody can come.
    std::string database_url;            ///< Empty for what `LocalServer::new_database` gives.
    std::string public_url;
  };

  explicit LocalLibrary(Options options);

  /// Of the layout whose file has this name. Throws if there is none.
  std::string id_of(const std::string& name);

  /// That of a new browser, which owns that one layout.
  std::string owner_of(const std::string& layout_id);

  LocalServer::Folder data;
  const std::string database_url;
  Access access;
  Catalogue catalogue;
  Rooms rooms;
  Site site;
  Endpoint endpoint;

private:
  Transport transport_{TransportOptions()};
};

}  // namespace diecast
