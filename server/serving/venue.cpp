#include "server/serving/venue.h"

#include "layout/error.h"
#include "server/access/certificate.h"
#include "server/serving/serve_options.h"

namespace diecast {

Venue choose_venue(const ServeOptions& options, const std::filesystem::path& data_folder) {
  const char* usual = options.lan ? "0.0.0.0:8642" : "127.0.0.1:8642";
  const ListenAddress address = parse_listen_address(options.listen.empty() ? usual : options.listen);
  const bool asks_for_tls = options.tls || !options.certificate.empty();
  if (options.plain_http && asks_for_tls) throw InputError("--plain-http rules out --tls and --cert");
  if (options.certificate.empty() && !options.key.empty()) throw InputError("--key needs --cert");

  Venue venue{{address.numeric, address.port}, {address.host}};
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
