#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include "layout/error.h"
#include "layout/text.h"
#include "server/access/access.h"
#include "server/access/audit_log.h"
#include "server/access/audited_links.h"
#include "server/access/link_words.h"
#include "server/access/rules.h"
#include "server/base/arguments.h"
#include "server/base/file_version.h"
#include "server/base/qr_code.h"
#include "server/chip/open_chip.h"
#include "server/net/address.h"
#include "server/storage/data_folder.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;
using Server = Access::RunningServer;
using Servers = std::vector<Server>;

struct LinkOptions {
  std::string file;
  std::string data;
  std::string database;
  std::string public_url;
  bool qr = false;
  bool list = false;
  std::string revoke;
  std::string renew;
  std::string role;
  std::string label;
  std::string days;
  bool every_revision = false;
  std::string cell;
  std::string layers;

  [[nodiscard]] bool has_terms() const {
    return every_revision || !label.empty() || !days.empty() || !cell.empty() || !layers.empty();
  }
};

bool is_library(const Server& server) {
  return server.layout_id.empty();
}

bool shows(const Server& server, const std::string& path) {
  if (!is_library(server)) return server.path == path;
  return std::ranges::any_of(server.places, [&](const std::string& place) { return lies_in(path, place); });
}

/// Those that show FILE, or any. A server elsewhere, of which only `--public-url` tells, is taken for a library.
Servers servers_of(Access& access, const LinkOptions& options) {
  Servers servers = access.running_servers();
  if (!options.public_url.empty()) {
    const std::string url = parse_web_address(options.public_url).url;
    std::erase_if(servers, [&](const Server& server) { return server.url != url; });
    if (servers.empty() && options.file.empty()) {
      throw InputError(fmt::format("no server for {} runs on this machine, so name its folder or layout", url));
    }
    if (servers.empty()) return {{.url = url, .places = {existing_place(options.file)}}};
  }
  if (!options.file.empty()) {
    const std::string wanted = weakly_canonical(fs::absolute(options.file));
    std::erase_if(servers, [&](const Server& server) { return !shows(server, wanted); });
  }
  if (servers.empty()) {
    throw InputError(fmt::format(
        "no server on this machine is showing {} from this data folder (--data); for one elsewhere, give --public-url",
        options.file.empty() ? "a layout" : displayable(options.file)));
  }
  // A library is narrowed to what was asked for.
  for (Server& server : servers) {
    if (is_library(server) && !options.file.empty()) server.places = {existing_place(options.file)};
  }
  return servers;
}

/// The canonical path of the one layout that is meant, if only one is.
std::optional<std::string> sole_layout(const Server& server) {
  if (!is_library(server)) return server.path;
  std::error_code ignored;
  if (server.places.size() == 1 && fs::is_regular_file(server.places[0], ignored)) return server.places[0];
  return std::nullopt;
}

std::string name_of(const Server& server) {
  if (is_library(server)) return displayable(fmt::to_string(fmt::join(server.places, ", ")));
  return server.path.empty() ? "The demo chip" : displayable(server.path);
}

/// A library may not have loaded the layout, and then will show what the file holds.
std::string hash_on_show(const Server& server, const std::string& path) {
  if (!is_library(server)) {
    if (server.sha256.empty()) throw InputError("the server is still loading the layout; try again in a moment");
    return server.sha256;
  }
  std::string sha256 = FileVersion(path).sha256();
  if (sha256.empty()) throw InputError(displayable(path) + ": it cannot be read, or is being written");
  return sha256;
}

/// Reads the file, so that a slip is found here and not by the guest.
Scope scope_of(const LinkOptions& options, const std::string& file) {
  Scope scope{options.cell};
  if (options.cell.empty() && options.layers.empty()) return scope;
  const auto patterns = options.layers.empty() ? std::vector<LayerPattern>() : parse_layers(options.layers);
  const std::unique_ptr<const Chip> chip = read_chip({.file = file, .top = options.cell, .tech = "none"});
  for (const LayerPattern& pattern : patterns) {
    const size_t before = scope.layers.size();
    for (const Layer& layer : chip->layout.layers) {
      if (pattern.matches(layer)) scope.layers.emplace_back(layer.layer, layer.datatype);
    }
    if (scope.layers.size() == before) throw InputError("--layers: the layout has no layer " + pattern.spelling);
  }
  return scope;
}

std::string make_guest_code(Access& access, const LinkOptions& options, const Server& server, const std::string& path) {
  const Role role = parse_role(options.role).value_or(Role::kOwner);
  if (role == Role::kOwner)
    throw InputError(fmt::format("--role takes viewer or reviewer, not {}", in_quotes(options.role)));
  Link link{.label = options.label, .role = role};
  if (!options.days.empty()) link.expires_unix_s = link.created_unix_s + parse_life_s(options.days, Links::kMaxLifeS);
  if (!options.every_revision) link.sha256 = hash_on_show(server, path);
  link.scope = scope_of(options, path);
  std::string code = share_link(access, operator_at_terminal(), access.layout_id(path), link).code;
  if (parse_web_address(server.url).loopback()) {
    fmt::print(stderr,
               "The server listens on this machine only. For others to reach it, restart it with --lan, or let them "
               "forward its port with ssh -L. The link's code stays good at a new address.\n");
  }
  return code;
}

std::string make_link(Access& access, const LinkOptions& options, const Server& server) {
  const std::optional<std::string> path = sole_layout(server);
  if (!path) {
    if (!options.role.empty()) throw InputError("a link for others opens one layout; name the file to share");
    audit(access.database(), operator_at_terminal(), Deed::kShared, "", "owner's link to " + name_of(server));
    return link_to(server.url, "", access.make_library_code(server.places));
  }
  const std::string layout_id = access.layout_id(*path);
  if (options.role.empty()) audit(access.database(), operator_at_terminal(), Deed::kShared, layout_id, "owner's link");
  const std::string code =
      options.role.empty() ? access.make_code(layout_id) : make_guest_code(access, options, server, *path);
  return link_to(server.url, is_library(server) ? layout_id : "", code);
}

void print_links(Access& access, const LinkOptions& options) {
  const bool guest = !options.role.empty();
  if (!guest && options.has_terms()) throw InputError("a link for others needs --role viewer or --role reviewer");
  const Servers servers = servers_of(access, options);
  const auto differs = [&](const Server& other) { return sole_layout(other) != sole_layout(servers[0]); };
  if (guest && std::ranges::any_of(servers, differs)) {
    throw InputError("several layouts are being served; name the file to share");
  }
  for (const Server& server : servers) {
    const std::string link = make_link(access, options, server);
    if (servers.size() > 1) fmt::print("{}\n", name_of(server));
    fmt::print("Open: {}\n{}", link, options.qr ? terminal_qr_code(link) : "");
  }
}

void print_link(const Link& link, const std::optional<std::string>& shown_sha256) {
  constexpr std::array<const char*, 4> kStates = {"active", "outdated", "expired", "revoked"};
  fmt::print("  {}  {:8}  {:8}  until {:%F %R}  {}\n", link.id, role_name(link.role),
             kStates.at(static_cast<size_t>(link.state(shown_sha256)) - 1), fmt::localtime(link.expires_unix_s),
             describe_terms(link));
}

void print_list(Access& access) {
  const Servers servers = access.running_servers();
  for (const auto& [layout_id, path] : layouts_with_links(access)) {
    fmt::print("Links to {}\n", path.empty() ? "the demo chip" : displayable(path));
    const auto server = std::ranges::find(servers, layout_id, &Server::layout_id);
    const bool known = server != servers.end() && !server->sha256.empty();
    for (const Link& link : access.links().of_layout(layout_id))
      print_link(link, known ? std::optional(server->sha256) : std::nullopt);
  }
  const std::vector<Access::Browser> browsers = access.browsers();
  if (!browsers.empty()) fmt::print("Browsers\n");
  for (const Access::Browser& browser : browsers) {
    fmt::print("  {}  {}  since {:%F %R}  {}\n", browser.id, browser.owner ? "owner" : "guest",
               fmt::localtime(browser.created_unix_s), browser.user_agent);
  }
}

void revoke(Access& access, const std::string& id) {
  const Grant who = operator_at_terminal();
  if (id == "all") {
    access.revoke_all();
    return audit(access.database(), who, Deed::kRevoked, "", "every link, browser and token");
  }
  if (access.revoke_browser(id)) return audit(access.database(), who, Deed::kRevoked, "", "browser " + id);
  const auto has_it = [&](const auto& layout) { return revoke_link(access, who, layout.first, id); };
  if (std::ranges::none_of(layouts_with_links(access), has_it)) {
    throw InputError(fmt::format("no link or browser has the id {}; see diecast link --list", in_quotes(id)));
  }
}

void renew(Access& access, const std::string& id, LinkOptions options) {
  for (const auto& [layout_id, path] : layouts_with_links(access)) {
    if (std::ranges::count(access.links().of_layout(layout_id), id, &Link::id) == 0) continue;
    if (options.file.empty()) options.file = path;
    for (const Server& server : servers_of(access, options)) {
      if (shows(server, path) && renew_link(access, operator_at_terminal(), layout_id, id, hash_on_show(server, path)))
        return;
    }
  }
  throw InputError(fmt::format("no running server has a link {} to renew; see diecast link --list", in_quotes(id)));
}

int run(const LinkOptions& options) {
  Access access(make_data_folder(options.data), options.database);
  const bool manages = options.list || !options.revoke.empty() || !options.renew.empty();
  if (manages && (options.has_terms() || !options.role.empty())) {
    throw InputError("--list, --revoke and --renew take none of the options of a new link");
  }
  if (!options.revoke.empty()) revoke(access, lower_case(displayable(options.revoke)));
  if (!options.renew.empty()) renew(access, lower_case(options.renew), options);
  if (options.list) print_list(access);
  if (!manages) print_links(access, options);
  return 0;
}

}  // namespace

Command link_command() {
  auto options = std::make_shared<LinkOptions>();
  return {"link",
          "Print a new link to a running server, for yourself or for others; or list, renew or revoke links",
          {{"file", "FILE|DIR", "Only for this layout, or this folder of a library", &options->file},
           data_option(options->data),
           database_option(options->database),
           {"--public-url", "URL", "The server's address. With it, the server need not run on this machine",
            &options->public_url},
           {"--qr", "", "Also print the link as a QR code", &options->qr},
           {"--role", "ROLE", "viewer or reviewer. Without it, the link makes owners, for an hour", &options->role},
           {"--label", "TEXT", "Who the link is for. Only owners see it", &options->label},
           {"--days", "N", "How long it lasts; by default 7", &options->days},
           {"--every-revision", "", "It also opens later revisions of the file", &options->every_revision},
           {"--cell", "CELL", "It opens only this cell, and those below it", &options->cell},
           {"--layers", "L/D,...", "It opens only these layers, such as 68/20,69/*", &options->layers},
           {"--list", "", "List the links, and the browsers that have been let in", &options->list},
           {"--renew", "ID", "Start a link's life again, for the revision on show", &options->renew},
           {"--revoke", "ID|all", "Void a listed link, shut out a listed browser, or all of both and every token",
            &options->revoke}},
          [options] { return run(*options); }};
}

}  // namespace diecast
