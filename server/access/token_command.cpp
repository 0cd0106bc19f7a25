#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include "layout/error.h"
#include "layout/text.h"
#include "server/access/access.h"
#include "server/access/api_tokens.h"
#include "server/access/audit_log.h"
#include "server/access/commands.h"
#include "server/access/link_words.h"
#include "server/access/rules.h"
#include "server/base/arguments.h"
#include "server/storage/data_folder.h"

namespace diecast {
namespace {

struct TokenOptions {
  std::vector<std::string> places;
  std::string data;
  std::string database;
  std::string label;
  std::string role;
  std::string days;
  bool list = false;
  std::string revoke;
};

const char* role_of(const ApiToken& token) {
  return token.role ? role_name(*token.role) : "metrics";
}

std::string describe_reach(const ApiToken& token) {
  const std::string places = displayable(fmt::to_string(fmt::join(token.places, ", ")));
  return in_quotes(token.label) + (token.role ? " in " + places : "");
}

ApiToken wanted_token(const TokenOptions& options) {
  constexpr size_t kMaxLabelBytes = 40;  // It stands as the author of comments.
  ApiToken token{.label = options.label, .role = parse_role(options.role)};
  if (token.label.find_first_not_of(" \t") == std::string::npos || token.label.size() > kMaxLabelBytes) {
    throw InputError(
        fmt::format("a token needs a --label of 1 to {} bytes, such as the name of its script", kMaxLabelBytes));
  }
  if (!token.role && lower_case(options.role) != "metrics") {
    throw InputError("a token needs --role viewer, reviewer, owner or metrics");
  }
  if (!token.role && !options.places.empty()) throw InputError("a token for metrics opens no folder");
  if (!options.places.empty()) token.places.clear();
  for (const std::string& typed : options.places) token.places.push_back(existing_place(typed));
  if (!options.days.empty())
    token.expires_unix_s = token.created_unix_s + parse_life_s(options.days, ApiToken::kMaxLifeS);
  return token;
}

void make(Database& database, const TokenOptions& options) {
  const auto [token, secret] = ApiTokens(database).make(wanted_token(options));
  const std::string words = fmt::format("token {} for {}, until {:%F %R} UTC, {}", token.id, role_of(token),
                                        fmt::gmtime(token.expires_unix_s), describe_reach(token));
  audit(database, operator_at_terminal(), Deed::kShared, "", words);
  fmt::print(stderr, "Made {}.\nIt cannot be shown again, and works on the servers that use {}\n", words,
             displayable(database.name()));
  fmt::print("{}\n", secret);
}

void print_list(Database& database) {
  const std::vector<ApiToken> tokens = ApiTokens(database).all();
  if (tokens.empty()) fmt::print(stderr, "There are no tokens in {}\n", displayable(database.name()));
  for (const ApiToken& token : tokens) {
    const char* lasting = token.expires_unix_s > unix_now_s() ? "active" : "expired";
    fmt::print("{}  {:8}  {:7}  until {:%F %R}  {}\n", token.id, role_of(token), token.revoked ? "revoked" : lasting,
               fmt::localtime(token.expires_unix_s), describe_reach(token));
  }
}

void revoke(Database& database, const std::string& id) {
  // What was typed is not repeated, in case it is the secret.
  if (!ApiTokens(database).revoke(displayable(id))) throw InputError("no token has that id; see diecast token --list");
  audit(database, operator_at_terminal(), Deed::kRevoked, "", "token " + id);
  fmt::print(stderr, "Revoked token {}\n", id);
}

int run(const TokenOptions& options) {
  const bool manages = options.list || !options.revoke.empty();
  if (manages && !(options.places.empty() && options.label.empty() && options.role.empty() && options.days.empty())) {
    throw InputError("--list and --revoke take none of the options of a new token");
  }
  Access access(
      options.revoke.empty() ? make_data_folder(options.data) : used_data_folder(options.data, options.database),
      options.database);
  if (!options.revoke.empty()) revoke(access.database(), lower_case(options.revoke));
  if (options.list) print_list(access.database());
  if (!manages) make(access.database(), options);
  return 0;
}

}  // namespace

Command token_command() {
  auto options = std::make_shared<TokenOptions>();
  return {
      "token",
      "Print a new API token for a script; or list or revoke tokens",
      {{"folders", "FILE|DIR", "Where its role applies; by default everywhere", &options->places},
       data_option(options->data),
       database_option(options->database),
       {"--label", "TEXT", "The name under which it comments, and appears in the audit log", &options->label},
       {"--role", "viewer|reviewer|owner|metrics", "What it may do. With metrics, it reads only those", &options->role},
       {"--days", "N", "How long it lasts; by default 90", &options->days},
       {"--list", "", "List the tokens", &options->list},
       {"--revoke", "ID", "Void a listed token", &options->revoke}},
      [options] { return run(*options); }};
}

}  // namespace diecast
