#pragma once

#include "server/net/address.h"
#include "server/net/transport.h"

namespace diecast {

struct ServeOptions;

/// Where and how the server can be reached.
struct Venue {
  TransportOptions transport;
  std::vector<std::string> hosts;  ///< The first goes into the link.
  std::optional<WebAddress> public_address;

  /// For links, once the port is known.
  [[nodiscard]] std::string url(uint16_t port) const {
    return public_address ? public_address->url : url_of(transport.tls.has_value(), hosts.front(), port);
  }
};

/// Makes a certificate in `data_folder` if one is needed. Throws `InputError`.
Venue choose_venue(const ServeOptions& options, const std::filesystem::path& data_folder);

}  // namespace diecast
