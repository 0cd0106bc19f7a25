#include <fmt/chrono.h>

#include "layout/error.h"
#include "layout/text.h"
#include "server/access/access.h"
#include "server/access/data_folder.h"
#include "server/cli/arguments.h"
#include "server/cli/open_chip.h"
#include "server/net/address.h"
#include "server/qr_code.h"

namespace diecast {
namespace {

using Servers = std::vector<Access::RunningServer>;

struct LinkOptions {
  std::string file;
  std::string data;
  std::string database;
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

Servers servers_of(Access& access, const std::string& file) {
  Servers servers = access.running_servers();
  if (!file.empty()) {
    const auto wanted = std::filesystem::weakly_canonical(std::filesystem::absolute(file));
    std::erase_if(servers, [&](const Access::RunningServer& server) { return server.path != wanted; });
  }
  if (servers.empty()) {
    throw InputError(fmt::format("no server on this machine is showing {} from this data folder (--data)",
                                 file.empty() ? "a layout" : file));
  }
  return servers;
}

std::string name_of(const std::string& path) {
  return path.empty() ? "The demo chip" : displayable(path);
}

const std::string& hash_on_show(const Access::RunningServer& server) {
  if (server.sha256.empty()) throw InputError("the server is still loading the layout; try again in a moment");
  return server.sha256;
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

std::string make_guest_code(Access& access, const LinkOptions& options, const Access::RunningServer& server) {
  const std::string role = lower_case(options.role);
  if (role != "viewer" && role != "reviewer") {
    throw InputError(fmt::format("--role takes viewer or reviewer, not {}", in_quotes(options.role)));
  }
  Link link{.label = options.label, .role = role == "viewer" ? Role::kViewer : Role::kReviewer};
  if (!options.days.empty()) {
    const double life_s = parse_number<double>(options.days).value_or(0) * Link::kDayS;
    if (life_s < 1 || life_s > Links::kMaxLifeS) {
      throw InputError(fmt::format("--days takes a number above 0 and up to 365, not {}", in_quotes(options.days)));
    }
    link.expires_unix_s = link.created_unix_s + static_cast<int64_t>(life_s);
  }
  if (!options.every_revision) link.sha256 = hash_on_show(server);
  link.scope = scope_of(options, server.path);
  std::string code = access.links().make(server.layout_id, link).code;
  if (parse_web_address(server.url).loopback()) {
    fmt::print(stderr,
               "The server listens on this machine only. For others to reach it, restart it with --lan, or let them "
               "forward its port with ssh -L. The link's code stays good at a new address.\n");
  }
  return code;
}

void print_links(Access& access, const LinkOptions& options) {
  const bool guest = !options.role.empty();
  if (!guest && options.has_terms()) throw InputError("a link for others needs --role viewer or --role reviewer");
  const Servers servers = servers_of(access, options.file);
  if (guest && std::ranges::any_of(servers, [&](const auto& other) { return other.path != servers[0].path; })) {
    throw InputError("several layouts are being served; name the file to share");
  }
  for (const Access::RunningServer& server : servers) {
    const std::string code = guest ? make_guest_code(access, options, server) : access.make_code(server.layout_id);
    const std::string link = link_with_code(server.url, code);
    if (servers.size() > 1) fmt::print("{}\n", name_of(server.path));
    fmt::print("Open: {}\n{}", link, options.qr ? terminal_qr_code(link) : "");
  }
}

void print_link(const Link& link, const std::optional<std::string>& shown_sha256) {
  constexpr std::array<const char*, 4> kStates = {"active", "outdated", "expired", "revoked"};
  std::string terms = link.sha256.empty() ? "every revision" : "revision " + link.sha256.substr(0, 12);
  if (!link.scope.cell.empty()) terms += ", cell " + link.scope.cell;
  if (!link.scope.layers.empty()) terms += ", layers " + spell_layers(link.scope);
  if (!link.label.empty()) terms += "  " + in_quotes(link.label);
  fmt::print("  {}  {:8}  {:8}  until {:%F %R}  {}\n", link.id, link.role == Role::kViewer ? "viewer" : "reviewer",
             kStates.at(static_cast<size_t>(link.state(shown_sha256)) - 1), fmt::localtime(link.expires_unix_s), terms);
}

void print_list(Access& access) {
  const Servers servers = access.running_servers();
  for (const auto& [layout_id, path] : access.layouts()) {
    const std::vector<Link> links = access.links().of_layout(layout_id);
    if (!links.empty()) fmt::print("Links to {}\n", path.empty() ? "the demo chip" : displayable(path));
    const auto server = std::ranges::find(servers, layout_id, &Access::RunningServer::layout_id);
    const bool known = server != servers.end() && !server->sha256.empty();
    for (const Link& link : links) print_link(link, known ? std::optional(server->sha256) : std::nullopt);
  }
  const std::vector<Access::Browser> browsers = access.browsers();
  if (!browsers.empty()) fmt::print("Browsers\n");
  for (const Access::Browser& browser : browsers) {
    fmt::print("  {}  {}  since {:%F %R}  {}\n", browser.id, browser.owner ? "owner" : "guest",
               fmt::localtime(browser.created_unix_s), browser.user_agent);
  }
}

void revoke(Access& access, const std::string& id) {
  if (id == "all") return access.revoke_all();
  const auto has_it = [&](const auto& layout) { return access.links().revoke(layout.first, id); };
  if (!access.revoke_browser(id) && std::ranges::none_of(access.layouts(), has_it)) {
    throw InputError(fmt::format("no link or browser has the id {}; see diecast link --list", in_quotes(id)));
  }
}

void renew(Access& access, const std::string& id, const std::string& file) {
  for (const Access::RunningServer& server : servers_of(access, file)) {
    if (access.links().renew(server.layout_id, id, hash_on_show(server))) return;
  }
  throw InputError(fmt::format("no running server has a link {} to renew; see diecast link --list", in_quotes(id)));
}

int run(const LinkOptions& options) {
  Access access(make_data_folder(options.data), options.database);
  const bool manages = options.list || !options.revoke.empty() || !options.renew.empty();
  if (manages && (options.has_terms() || !options.role.empty())) {
    throw InputError("--list, --revoke and --renew take none of the options of a new link");
  }
  if (!options.revoke.empty()) revoke(access, lower_case(options.revoke));
  if (!options.renew.empty()) renew(access, lower_case(options.renew), options.file);
  if (options.list) print_list(access);
  if (!manages) print_links(access, options);
  return 0;
}

}  // namespace

Command link_command() {
  auto options = std::make_shared<LinkOptions>();
  return {"link",
          "Print a new link to a running server, for yourself or for others; or list, renew or revoke links",
          {{"file", "FILE", "Only for the server that shows this layout", &options->file},
           data_option(options->data),
           database_option(options->database),
           {"--qr", "", "Also print the link as a QR code", &options->qr},
           {"--role", "ROLE", "viewer or reviewer. Without it, the link makes owners, for an hour", &options->role},
           {"--label", "TEXT", "Who the link is for. Only owners see it", &options->label},
           {"--days", "N", "How long it lasts; by default 7", &options->days},
           {"--every-revision", "", "It also opens later revisions of the file", &options->every_revision},
           {"--cell", "CELL", "It opens only this cell, and those below it", &options->cell},
           {"--layers", "L/D,...", "It opens only these layers, such as 68/20,69/*", &options->layers},
           {"--list", "", "List the links, and the browsers that have been let in", &options->list},
           {"--renew", "ID", "Start a link's life again, for the revision on show", &options->renew},
           {"--revoke", "ID|all", "Void a listed link, shut out a listed browser, or all of both", &options->revoke}},
          [options] { return run(*options); }};
}

}  // namespace diecast
