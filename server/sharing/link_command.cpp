#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "layout/error.h"
#include "layout/text.h"
#include "server/access/access.h"
#include "server/access/api_tokens.h"
#include "server/access/audit_log.h"
#include "server/access/audited_links.h"
#include "server/access/holdings.h"
#include "server/access/link_words.h"
#include "server/access/rules.h"
#include "server/base/arguments.h"
#include "server/base/file_version.h"
#include "server/base/qr_code.h"
#include "server/chip/open_chip.h"
#include "server/chip/view_arguments.h"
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
        "no server on this machine is showing {} from {}; give the server's --config or --data, or for one elsewhere "
        "its --public-url",
        options.file.empty() ? "a layout" : displayable(options.file), displayable(access.database().name())));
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

std::string hash_of_file(const std::string& path) {
  std::string sha256 = FileVersion(path).sha256();
  if (sha256.empty()) throw InputError(displayable(path) + ": it cannot be read, or is being written");
  return sha256;
}

/// A library may not have loaded the layout, and then will show what the file holds.
std::string hash_on_show(const Server& server, const std::string& path) {
  if (is_library(server)) return hash_of_file(path);
  if (server.sha256.empty()) throw InputError("the server is still loading the layout; try again in a moment");
  return server.sha256;
}

/// Reads the file, so that a slip is found here and not by the guest.
Scope scope_of(const LinkOptions& options, const std::string& file) {
  Scope scope{options.cell};
  if (options.cell.empty() && options.layers.empty()) return scope;
  const auto patterns = options.layers.empty() ? std::vector<LayerPattern>() : parse_layers(options.layers);
  const std::unique_ptr<const Chip> chip = read_chip({.file = file, .top = options.cell});
  if (patterns.empty()) return scope;
  for (const LayerIndex index : select_layers(*chip, patterns)) {
    scope.layers.emplace_back(chip->layout.layers[index].layer, chip->layout.layers[index].datatype);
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
  const Links::Made made = share_link(access, operator_at_terminal(), access.layout_id(path), link);
  fmt::print(stderr, "Made {}\n", describe_link(made.link));
  if (!link.scope.layers.empty()) {
    fmt::print(stderr,
               "Its guests see no DRC markers, and only comments that were made with no other layers showing.\n");
  }
  if (parse_web_address(server.url).loopback()) {
    fmt::print(stderr,
               "The server listens on this machine only. For others to reach it, restart it with --lan, or let them "
               "forward its port with ssh -L. The link's code stays good at a new address.\n");
  }
  return made.code;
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

/// The hash of what a guest would be shown. Nothing if that is not known, or makes no difference to `links`.
std::optional<std::string> hash_for_guests(const Servers& servers, const std::string& path,
                                           const std::vector<Link>& links) {
  const auto depends = [](const Link& link) { return !link.sha256.empty() && link.state({}) == Link::State::kActive; };
  if (std::ranges::none_of(links, depends)) return std::nullopt;
  const auto alone =
      std::ranges::find_if(servers, [&](const Server& one) { return !is_library(one) && one.path == path; });
  const std::string sha256 = alone == servers.end() ? FileVersion(path).sha256() : alone->sha256;
  return sha256.empty() ? std::nullopt : std::optional(sha256);
}

/// Returns their ids.
std::set<std::string> list_links(Access& access, const std::string& place) {
  constexpr std::array<const char*, 4> kStates = {"active", "outdated", "expired", "revoked"};
  const Servers servers = access.running_servers();
  std::map<std::string, std::string> ids_by_path;
  for (const auto& [layout_id, path] : layouts_with_links(access)) {
    if (lies_in(path, place)) ids_by_path[path] = layout_id;
  }
  std::set<std::string> listed;
  for (const auto& [path, layout_id] : ids_by_path) {
    fmt::print("Links to {}\n", path.empty() ? "the demo chip" : displayable(path));
    const std::vector<Link> links = access.links().of_layout(layout_id);
    const std::optional<std::string> sha256 = hash_for_guests(servers, path, links);
    for (const Link& link : links) {
      fmt::print("  {}  {:8}  {:8}  until {:%F %R}  {}\n", link.id, role_name(link.role),
                 kStates.at(static_cast<size_t>(link.state(sha256)) - 1), fmt::localtime(link.expires_unix_s),
                 describe_terms(link));
      listed.insert(link.id);
    }
  }
  return listed;
}

/// The owners, and the guests of `links`. Returns how many there are.
size_t list_browsers(Access& access, const std::set<std::string>& links, bool with_other_guests) {
  const std::vector<Access::Browser> browsers = access.browsers();
  std::set<std::string> persons;
  for (const Access::Browser& browser : browsers) persons.insert(browser.id);
  std::map<std::string, Holdings> held = holdings_of(access.database(), persons);
  size_t count = 0;
  for (const Access::Browser& browser : browsers) {
    std::string opened;
    for (const auto& [layout_id, own] : held[browser.id].links) {
      for (const Link& link : own) opened += links.contains(link.id) ? "  by link " + link.id : "";
    }
    if (opened.empty() && !browser.owner && !with_other_guests) continue;
    if (++count == 1) fmt::print("Browsers\n");
    fmt::print("  {}  {}  since {:%F %R}  {}{}\n", browser.id, browser.owner ? "owner" : "guest",
               fmt::localtime(browser.created_unix_s), browser.user_agent, opened);
  }
  return count;
}

void print_list(Access& access, const std::string& file) {
  const std::set<std::string> links = list_links(access, former_place(file));
  if (list_browsers(access, links, file.empty()) == 0 && links.empty()) {
    fmt::print(stderr, "There are no such links or browsers in {}\n", displayable(access.database().name()));
  }
}

/// Says how much that was, since on the wrong database it would look as good.
void revoke_everything(Access& access) {
  size_t links = 0;
  for (const auto& [layout_id, path] : layouts_with_links(access)) {
    links += std::ranges::count(access.links().of_layout(layout_id), false, &Link::revoked);
  }
  const size_t browsers = access.browsers().size();
  const size_t tokens = std::ranges::count(ApiTokens(access.database()).all(), false, &ApiToken::revoked);
  access.revoke_all();
  audit(access.database(), operator_at_terminal(), Deed::kRevoked, "", "every link, browser and token");
  fmt::print(stderr, "Revoked everything in {}\n  Links: {}\n  Browsers: {}\n  Tokens: {}\n",
             displayable(access.database().name()), links, browsers, tokens);
}

void revoke(Access& access, const std::string& id) {
  if (id == "all") return revoke_everything(access);
  const Grant who = operator_at_terminal();
  if (access.revoke_browser(id)) {
    audit(access.database(), who, Deed::kRevoked, "", "browser " + id);
    return fmt::print(stderr, "Shut out browser {}. A link that it has kept lets it in again.\n", id);
  }
  const auto has_it = [&](const auto& layout) { return revoke_link(access, who, layout.first, id); };
  if (std::ranges::none_of(layouts_with_links(access), has_it)) {
    throw InputError(fmt::format("no link or browser has the id {}; see diecast link --list", in_quotes(id)));
  }
  fmt::print(stderr, "Revoked link {}\n", id);
}

/// With no server to ask, as after a restore, the link is for what the file holds.
void renew(Access& access, const std::string& id) {
  const Servers servers = access.running_servers();
  for (const auto& layout : layouts_with_links(access)) {
    const std::string& path = layout.second;
    const std::vector<Link> links = access.links().of_layout(layout.first);
    const auto link = std::ranges::find(links, id, &Link::id);
    if (link == links.end()) continue;
    if (link->revoked) throw InputError(fmt::format("the link {} has been revoked; make a new one", id));
    const auto server = std::ranges::find_if(servers, [&](const Server& one) { return shows(one, path); });
    std::string sha256;
    if (!link->sha256.empty()) sha256 = server == servers.end() ? hash_of_file(path) : hash_on_show(*server, path);
    if (!renew_link(access, operator_at_terminal(), layout.first, id, sha256)) break;
    const bool moved = sha256 != link->sha256;
    return fmt::print(stderr, "Renewed link {}{}\n", id, moved ? ", for the new revision " + sha256.substr(0, 12) : "");
  }
  throw InputError(fmt::format("no link has the id {}; see diecast link --list", in_quotes(id)));
}

int run(const LinkOptions& options) {
  const std::string revoked = lower_case(displayable(options.revoke));
  const bool changes = !revoked.empty() || !options.renew.empty();
  if ((changes || options.list) && (options.has_terms() || !options.role.empty())) {
    throw InputError("--list, --revoke and --renew take none of the options of a new link");
  }
  if (revoked == "all" && !options.file.empty()) {
    throw InputError("--revoke all is for every layout; for one, take the ids that diecast link FILE --list shows");
  }
  Access access(changes ? used_data_folder(options.data, options.database) : make_data_folder(options.data),
                options.database);
  if (!revoked.empty()) revoke(access, revoked);
  if (!options.renew.empty()) renew(access, lower_case(options.renew));
  if (options.list) print_list(access, options.file);
  if (!changes && !options.list) print_links(access, options);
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
