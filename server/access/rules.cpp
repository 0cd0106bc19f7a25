#include "server/access/rules.h"

#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>
#include <filesystem>

#include "layout/error.h"
#include "layout/text.h"
#include "server/base/arguments.h"

namespace diecast {
namespace {

constexpr const char* kEveryone = "everyone";
constexpr const char* kBlanks = " \t";

std::string checked_who(const std::string& typed) {
  if (lower_case(typed) == kEveryone) return kEveryone;
  const size_t colon = typed.find(':');
  const std::string kind = lower_case(typed.substr(0, colon));
  const std::string name = colon == std::string::npos ? "" : boost::trim_copy(typed.substr(colon + 1));
  if ((kind != "user" && kind != "group") || name.empty()) {
    throw InputError(fmt::format("WHO is user:NAME, group:NAME or everyone, not {}", in_quotes(typed)));
  }
  if (name.find(',') != std::string::npos) throw InputError("a rule names one user or group, without a comma");
  return kind + ":" + name;
}

/// Names and folders may both hold blanks, so the folder begins at the first slash that follows one.
size_t start_of_folder(const std::string& rule) {
  const size_t blank = std::min(rule.find(" /"), rule.find("\t/"));
  if (blank == std::string::npos || blank == rule.find_first_of(kBlanks)) {
    throw InputError("a rule is ROLE WHO /FOLDER, with the folder's whole path, as in \"viewer group:cad /layouts\"");
  }
  return blank + 1;
}

}  // namespace

Rules::Rules(const std::vector<std::string>& rules, const std::vector<std::string>& places) {
  for (const std::string& typed : rules) {
    try {
      const std::string rule = boost::trim_copy(typed);
      const size_t folder_at = start_of_folder(rule);
      const size_t who_at = rule.find_first_of(kBlanks);
      const std::optional<Role> role = parse_role(rule.substr(0, who_at));
      if (!role) throw InputError("ROLE is viewer, reviewer or owner, not " + in_quotes(rule.substr(0, who_at)));
      const std::string who = checked_who(boost::trim_copy(rule.substr(who_at, folder_at - who_at)));
      const Standing served = Standing{{{existing_place(rule.substr(folder_at)), *role}}}.within(places);
      if (served.roles.empty()) throw InputError("this server serves nothing in that folder");
      for (const auto& entry : served.roles) given_[who].add(entry.first, *role);
    } catch (const InputError& error) {
      throw InputError(fmt::format("--grant {}: {}", in_quotes(typed), error.what()));
    }
  }
}

Standing Rules::standing_of(const std::string& user, const std::vector<std::string>& groups) const {
  Standing standing;
  const auto add = [&](const std::string& who) {
    const auto found = given_.find(who);
    if (found == given_.end()) return;
    for (const auto& [folder, role] : found->second.roles) standing.add(folder, role);
  };
  add(kEveryone);
  add("user:" + user);
  for (const std::string& group : groups) add("group:" + group);
  return standing;
}

std::string existing_place(const std::string& typed) {
  std::error_code error;
  std::string path = std::filesystem::canonical(typed, error);
  if (error) throw InputError(fmt::format("{}: {}", displayable(typed), error.message()));
  return path;
}

std::string former_place(const std::string& typed) {
  const std::filesystem::path path = typed.empty() ? "/" : weakly_canonical(std::filesystem::absolute(typed));
  return path.has_filename() ? path : path.parent_path();
}

}  // namespace diecast
