#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace diecast {

struct ListenAddress {
  std::string host;     ///< As typed, without brackets.
  std::string numeric;  ///< What it resolves to.
  uint16_t port = 0;

  [[nodiscard]] bool loopback() const { return numeric.starts_with("127.") || numeric == "::1"; }
  [[nodiscard]] bool wildcard() const { return numeric == "0.0.0.0" || numeric == "::"; }
};

/// `--listen`: "HOST:PORT" or "[IPv6]:PORT". Throws `InputError`.
ListenAddress parse_listen_address(std::string_view text);

/// The IPv4 addresses by which other machines may reach this one; that of the default route first.
std::vector<std::string> lan_addresses();

/// Such as "https://[::1]:8642/".
std::string url_of(bool tls, const std::string& host, uint16_t port);

/// A web address, in the parts that we use.
struct WebAddress {
  std::string url;     ///< Ends with a slash.
  std::string origin;  ///< As a browser spells it.
  std::string host;

  [[nodiscard]] std::string path() const { return url.substr(origin.size()); }
  [[nodiscard]] bool loopback() const { return host.starts_with("127.") || host == "::1" || host == "localhost"; }
};

/// `--public-url`. Throws `InputError`.
WebAddress parse_web_address(std::string_view text);

}  // namespace diecast
