#include "server/storage/postgres_url.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <boost/algorithm/string/trim.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <map>
#include <memory>

#include "layout/error.h"
#include "layout/text.h"
#include "server/base/arguments.h"

namespace diecast {
namespace {

using Settings = std::map<std::string, std::string>;

Settings parse(const std::string& url) {
  const bool is_url = url.starts_with("postgresql://") || url.starts_with("postgres://");
  // libpq's own complaint would quote the password.
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      is_url ? PQconninfoParse(url.c_str(), nullptr) : nullptr, PQconninfoFree);
  Settings settings;
  for (const PQconninfoOption* option = options.get(); option != nullptr && option->keyword != nullptr; ++option) {
    if (option->val != nullptr) settings[option->keyword] = option->val;
  }
  // A password with a bare @ or / spills into these, which messages show.
  const auto has_at = [&](const char* key) {
    return settings.contains(key) && settings[key].find('@') != std::string::npos;
  };
  const bool odd_port = settings.contains("port") && settings["port"].find_first_not_of("0123456789,") != url.npos;
  if (!options || odd_port || has_at("host") || has_at("dbname")) {
    throw InputError(
        "--database takes postgresql://USER@HOST:PORT/NAME?PARAMETER=VALUE, with libpq's parameters. In a password, "
        "write @ as %40, / as %2F and % as %25");
  }
  return settings;
}

}  // namespace

PostgresUrl::PostgresUrl(const std::string& text) {
  Settings settings = parse(boost::trim_copy(text));
  const auto part = [&](const char* before, const char* key, const char* after) {
    return settings.contains(key) ? before + settings[key] + after : "";
  };
  name = displayable("postgresql://" + part("", "user", "@") + part("", "host", "") + part(":", "port", "") +
                     part("/", "dbname", ""));

  settings["client_encoding"] = "UTF8";
  settings.insert({{"connect_timeout", "5"},
                   {"fallback_application_name", "diecast"},
                   {"target_session_attrs", "read-write"},
                   {"keepalives_idle", "5"},
                   {"keepalives_interval", "2"},
                   {"tcp_user_timeout", "10000"}});
  patience = std::chrono::seconds(parse_number<uint32_t>(settings["connect_timeout"]).value_or(0));
  if (patience.count() < 2 || patience.count() > 30) throw InputError("--database: connect_timeout takes 2 to 30");

  for (const auto& [key, value] : settings) {
    for_libpq += fmt::format("{}{}={}", for_libpq.empty() ? "postgresql://?" : "&", key,
                             boost::urls::encode(value, boost::urls::unreserved_chars));
  }
}

}  // namespace diecast
