#include "server/serving/venue.h"

#include "layout/error.h"
#include "server/access/certificate.h"
#include "server/base/arguments.h"
#include "server/serving/serve_options.h"
#include "server/serving/welcome.h"

namespace diecast {
namespace {

std::string spelt_out_address(const ServeOptions& options) {
  const std::string host = options.lan ? "0.0.0.0:" : "127.0.0.1:";
  if (options.listen.empty()) return host + "8642";
  return parse_number<uint16_t>(options.listen) ? host + options.listen : options.listen;
}

/// Somebody who opens a second layout has only the printed link to go by. Services and proxies count on the port.
bool any_port_will_do(const ServeOptions& options) {
  return options.listen.empty() && options.public_url.empty() && prints_link(options);
}

}  // namespace

Venue choose_venue(const ServeOptions& options, const std::filesystem::path& data_folder) {
  const ListenAddress address = parse_listen_address(spelt_out_address(options));
  const bool asks_for_tls = options.tls || !options.certificate.empty();
  if (options.plain_http && asks_for_tls) throw InputError("--plain-http rules out --tls and --cert");
  if (options.certificate.empty() && !options.key.empty()) throw InputError("--key needs --cert");

  Venue venue{{address.numeric, address.port}, {address.host}};
  if (any_port_will_do(options)) venue.transport.spare_ports = 99;
  if (address.wildcard()) {
    venue.hosts = lan_addresses();
    venue.hosts.emplace_back("127.0.0.1");
  }
  if (!options.public_url.empty()) venue.public_address = parse_web_address(options.public_url);
  if (!options.certificate.empty()) {
    venue.transport.tls = {options.certificate, options.key.empty() ? options.certificate : options.key};
  } else if (asks_for_tls || (!address.loopback() && !options.plain_http)) {
    std::vector<std::string> names = {venue.hosts.front(), "localhost", "127.0.0.1"};
    if (venue.public_address) names.insert(names.begin(), venue.public_address->host);
    const std::filesystem::path file = keep_certificate(data_folder, names);
    venue.transport.tls = {file, file};
  }
  return venue;
}

}  // namespace diecast
