#include <fmt/chrono.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <nlohmann/json.hpp>

#include "layout/error.h"
#include "layout/text.h"
#include "server/access/access.h"
#include "server/access/audit_log.h"
#include "server/access/commands.h"
#include "server/base/arguments.h"
#include "server/storage/data_folder.h"

namespace diecast {
namespace {

constexpr int64_t kSecondUs = 1'000'000;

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

void print_text(const AuditRecord& record) {
  std::string who = record.user.empty() ? "browser " + record.person : in_quotes(record.user);
  if (!record.link_id.empty()) who += " by link " + record.link_id;
  const std::string layout = record.path.empty() && !record.layout_id.empty() ? "the demo chip" : record.path;
  fmt::print("{:%FT%TZ}  {:8}  {}  {}  from {}", fmt::gmtime(record.unix_us / kSecondUs), record.deed, who, record.role,
             record.address);
  for (const std::string& part : {layout, record.what}) {
    if (!part.empty()) fmt::print("  {}", part);
  }
  fmt::print("\n");
}

void print_json(const AuditRecord& record) {
  const nlohmann::ordered_json line = {
      {"time", fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(record.unix_us / kSecondUs), record.unix_us % kSecondUs)},
      {"deed", record.deed},
      {"user", record.user},
      {"person", record.person},
      {"role", record.role},
      {"link", record.link_id},
      {"address", record.address},
      {"layout", record.layout_id},
      {"path", record.path},
      {"what", record.what}};
  fmt::print("{}\n", line.dump());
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
  // It need not be there any more.
  std::filesystem::path typed =
      options.place.empty() ? "/" : weakly_canonical(std::filesystem::absolute(options.place));
  const std::string place = displayable((typed.has_filename() ? typed : typed.parent_path()).native());
  const std::string user = lower_case(displayable(options.user));

  Access access(make_data_folder(options.data), options.database);
  read_audit(access.database(), since, until, [&](const AuditRecord& record) {
    if (!user.empty() && user != lower_case(record.user) && user != record.person && user != record.link_id) return;
    if (!deeds.empty() && !deeds.contains(record.deed)) return;
    // An upload has no id yet, and its words are its path.
    if (!lies_in(record.layout_id.empty() ? record.what : record.path, place)) return;
    (options.json ? print_json : print_text)(record);
  });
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
           {"--user", "NAME", "Only by this user, token's label, browser or link", &options->user},
           {"--deed", "opened|shared|revoked|exported|uploaded|deleted", "Only this. May be repeated", &options->deeds},
           {"--since", "TIME", "Such as 2027-01-31, 2027-01-31T14:00 (UTC), 7d or 12h", &options->since},
           {"--until", "TIME", "Only before this", &options->until},
           {"--json", "", "One JSON object on each line", &options->json}},
          [options] { return run(*options); }};
}

}  // namespace diecast
