#include "server/net/address.h"

#include <fmt/core.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <memory>
#include <optional>
#include <sstream>

#include "layout/error.h"
#include "server/base/arguments.h"

namespace diecast {
namespace {

struct Authority {
  std::string host;
  std::optional<uint16_t> port;
};

/// Nothing if malformed.
std::optional<Authority> split_authority(std::string_view text) {
  Authority authority;
  if (const size_t colon = text.rfind(':'); colon != std::string_view::npos && !text.ends_with(']')) {
    authority.port = parse_number<uint16_t>(text.substr(colon + 1));
    if (!authority.port) return std::nullopt;
    text = text.substr(0, colon);
  }
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  authority.host = lower_case(bracketed ? text.substr(1, text.size() - 2) : text);
  const char* allowed = bracketed ? "0123456789abcdef:." : "0123456789abcdefghijklmnopqrstuvwxyz-_.";
  if (authority.host.empty() || authority.host.find_first_not_of(allowed) != std::string::npos) return std::nullopt;
  return authority;
}

std::string bracketed(const std::string& host) {
  return host.find(':') == std::string::npos ? host : "[" + host + "]";
}

std::string numeric_text(const sockaddr* address, socklen_t size) {
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(address, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  return text.data();
}

std::string default_route_interface() {
  std::ifstream routes("/proc/net/route");
  for (std::string line; std::getline(routes, line);) {
    std::string interface;
    std::string destination;
    std::istringstream(line) >> interface >> destination;
    if (destination == "00000000") return interface;
  }
  return "";
}

}  // namespace

ListenAddress parse_listen_address(std::string_view text) {
  const auto authority = split_authority(text);
  if (!authority || !authority->port) {
    throw InputError(fmt::format("--listen takes HOST:PORT, such as 127.0.0.1:8642 or [::1]:8642, not \"{}\"", text));
  }
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(authority->host.c_str(), nullptr, nullptr, &found); error != 0) {
    throw InputError(fmt::format("--listen: {}: {}", authority->host, gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owned(found, freeaddrinfo);
  return {authority->host, numeric_text(found->ai_addr, found->ai_addrlen), *authority->port};
}

std::vector<std::string> lan_addresses() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return {};
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owned(first, freeifaddrs);
  const std::string main_interface = default_route_interface();
  std::vector<std::string> addresses;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_INET) continue;
    if ((entry->ifa_flags & (IFF_LOOPBACK | IFF_RUNNING)) != IFF_RUNNING) continue;
    addresses.insert(entry->ifa_name == main_interface ? addresses.begin() : addresses.end(),
                     numeric_text(entry->ifa_addr, sizeof(sockaddr_in)));
  }
  return addresses;
}

std::string url_of(bool tls, const std::string& host, uint16_t port) {
  return fmt::format("{}://{}:{}/", tls ? "https" : "http", bracketed(host), port);
}

WebAddress parse_web_address(std::string_view text) {
  const bool tls = lower_case(text).starts_with("https://");
  const std::string scheme = tls ? "https://" : "http://";
  const size_t path_at = std::min(text.find('/', scheme.size()), text.size());
  const auto authority = lower_case(text).starts_with(scheme) && text.find_first_of("#? ") == std::string_view::npos
                             ? split_authority(text.substr(scheme.size(), path_at - scheme.size()))
                             : std::nullopt;
  if (!authority) {
    throw InputError(fmt::format("--public-url takes an address such as https://example.com/chip/, not \"{}\"", text));
  }
  std::string origin = scheme + bracketed(authority->host);
  if (authority->port && *authority->port != (tls ? 443 : 80)) origin += fmt::format(":{}", *authority->port);
  return {origin + std::string(text.substr(path_at)) + (text.ends_with('/') ? "" : "/"), origin, authority->host};
}

}  // namespace diecast
