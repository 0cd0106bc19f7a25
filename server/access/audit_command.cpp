#include <fmt/chrono.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "layout/error.h"
#include "layout/text.h"
#include "server/access/access.h"
#include "server/access/audit_log.h"
#include "server/access/audited_links.h"
#include "server/access/commands.h"
#include "server/access/rules.h"
#include "server/base/arguments.h"
#include "server/storage/data_folder.h"

namespace diecast {
namespace {

struct AuditOptions {
  std::string place;
  std::string data;
  std::string database;
  std::string user;
  std::vector<std::string> deeds;
  std::string since;
  std::string until;
  bool json = false;
};

/// Such as "2027-01-31", "2027-01-31T14:00:00Z" or, for so long ago, "7d" and "12h".
int64_t parse_moment_unix_s(std::string_view option, const std::string& typed) {
  const std::string text = lower_case(boost::trim_copy(typed));
  if (text.ends_with('d') || text.ends_with('h')) {
    const double count = parse_number<double>(std::string_view(text).substr(0, text.size() - 1)).value_or(-1);
    if (count >= 0 && count < 1e6)
      return unix_now_s() - std::llround(count * (text.ends_with('d') ? Link::kDayS : 3600));
  }
  for (const char* format : {"%F", "%F %R", "%F %T", "%Ft%R", "%Ft%T", "%Ft%Rz", "%Ft%Tz"}) {
    std::tm parts{};
    const char* end = strptime(text.c_str(), format, &parts);
    if (end == nullptr || *end != '\0') continue;
    const int day = parts.tm_mday;
    if (const int64_t moment = timegm(&parts); parts.tm_mday == day) return moment;
  }
  throw InputError(fmt::format(
      "{} takes a time in UTC, such as 2027-01-31 or 2027-01-31T14:00, or an age, such as 7d or 12h; not {}", option,
      in_quotes(typed)));
}

void print_text(const AuditRecord& record, const std::string& label) {
  std::string who = record.user.empty() ? "browser " + record.person : in_quotes(record.user);
  if (!record.link_id.empty()) who += " by link " + record.link_id;
  if (!label.empty()) who += " " + in_quotes(label);
  const std::string layout = record.path.empty() && !record.layout_id.empty() ? "the demo chip" : record.path;
  fmt::print("{:%FT%TZ}  {:8}  {}  {}  from {}", fmt::gmtime(record.unix_us / kSecondUs), record.deed, who, record.role,
             record.address);
  for (const std::string& part : {layout, record.what == layout ? "" : record.what}) {
    if (!part.empty()) fmt::print("  {}", part);
  }
  fmt::print("\n");
}

void print_json(const AuditRecord& record, const std::string& label) {
  const nlohmann::ordered_json line = {
      {"time", fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(record.unix_us / kSecondUs), record.unix_us % kSecondUs)},
      {"deed", record.deed},
      {"user", record.user},
      {"person", record.person},
      {"role", record.role},
      {"link", record.link_id},
      {"link_label", label},
      {"address", record.address},
      {"layout", record.layout_id},
      {"path", record.path},
      {"what", record.what}};
  fmt::print("{}\n", line.dump());
}

/// By the link's id. A link is forgotten a month after it has expired.
std::map<std::string, std::string> link_labels(Access& access) {
  std::map<std::string, std::string> labels;
  for (const auto& [layout_id, path] : layouts_with_links(access)) {
    for (const Link& link : access.links().of_layout(layout_id)) labels[link.id] = link.label;
  }
  return labels;
}

/// `paths` has where each layout is now, so that its records follow it when it moves.
bool concerns(const AuditRecord& record, const std::string& place, const std::map<std::string, std::string>& paths) {
  if (record.layout_id.empty()) {
    // A token, a browser or a library's link may open any layout. The words about an uploaded file are its path.
    const bool gives_or_takes = record.deed == deed_name(Deed::kShared) || record.deed == deed_name(Deed::kRevoked);
    return gives_or_takes || lies_in(record.what, displayable(place));
  }
  const auto now = paths.find(record.layout_id);
  return lies_in(record.path, displayable(place)) || (now != paths.end() && lies_in(now->second, place));
}

int run(const AuditOptions& options) {
  std::set<std::string> deeds;
  for (const std::string& typed : options.deeds) {
    const std::optional<Deed> deed = parse_deed(typed);
    if (!deed)
      throw InputError("--deed takes opened, shared, revoked, exported, uploaded or deleted, not " + in_quotes(typed));
    deeds.insert(deed_name(*deed));
  }
  constexpr int64_t kFarOffS = int64_t{1} << 40;
  const int64_t since = options.since.empty() ? 0 : parse_moment_unix_s("--since", options.since);
  const int64_t until = options.until.empty() ? kFarOffS : parse_moment_unix_s("--until", options.until);
  const std::string place = former_place(options.place);
  const std::string user = lower_case(displayable(options.user));

  Access access(used_data_folder(options.data, options.database), options.database);
  const std::map<std::string, std::string> paths = access.layouts();
  std::map<std::string, std::string> labels = link_labels(access);
  bool any = false;
  read_audit(access.database(), since, until, [&](const AuditRecord& record) {
    const std::string& label = labels[record.link_id];
    const bool by_them = user.empty() || user == lower_case(record.user) || user == record.person ||
                         user == record.link_id || user == lower_case(label);
    if (!by_them || (!deeds.empty() && !deeds.contains(record.deed)) || !concerns(record, place, paths)) return;
    (options.json ? print_json : print_text)(record, label);
    any = true;
  });
  if (!any) fmt::print(stderr, "There are no such records in {}\n", displayable(access.database().name()));
  return 0;
}

}  // namespace

Command audit_command() {
  auto options = std::make_shared<AuditOptions>();
  return {"audit",
          "Print who has opened, shared, exported and uploaded what, oldest first",
          {{"place", "FILE|DIR", "Only about this layout, or those below this folder", &options->place},
           data_option(options->data),
           database_option(options->database),
           {"--user", "NAME", "Only by this user or browser, or by the token or link with this label or id",
            &options->user},
           {"--deed", "opened|shared|revoked|exported|uploaded|deleted", "Only this. May be repeated", &options->deeds},
           {"--since", "TIME", "Such as 2027-01-31, 2027-01-31T14:00 (UTC), 7d or 12h", &options->since},
           {"--until", "TIME", "Only before this", &options->until},
           {"--json", "", "One JSON object on each line", &options->json}},
          [options] { return run(*options); }};
}

}  // namespace diecast
