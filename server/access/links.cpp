#include "server/access/links.h"

#include <fmt/core.h>
#include <soci/soci.h>

#include <algorithm>
#include <sstream>

#include "layout/text.h"
#include "server/access/token.h"
#include "server/storage/statements.h"

namespace diecast {
namespace {

using soci::into;
using soci::session;
using soci::use;

void read_layers(const std::string& spelling, Scope& scope) {
  std::istringstream text(spelling);
  char separator = 0;
  for (uint32_t layer = 0, datatype = 0; text >> layer >> separator >> datatype; text >> separator) {
    scope.layers.emplace_back(layer, datatype);
  }
}

void check_limits(const Link& link) {
  if (link.role != Role::kViewer && link.role != Role::kReviewer) {
    throw std::invalid_argument("A link is for a viewer or a reviewer.");
  }
  if (link.label.size() > Links::kMaxLabelBytes) {
    throw std::invalid_argument(fmt::format("A link's label can have at most {} bytes.", Links::kMaxLabelBytes));
  }
  const int64_t life_s = link.expires_unix_s - link.created_unix_s;
  if (life_s < 1 || life_s > Links::kMaxLifeS) throw std::invalid_argument("A link lasts from a second to 365 days.");
}

/// `person` and `source` are SQL, whose values `rows` already has.
std::vector<Links::Held> fetch(soci::statement& rows, const std::string& person, const std::string& source) {
  Links::Held row;
  Link& link = row.link;
  std::string layers;
  long long role = 0;
  long long created = 0;
  long long expires = 0;
  long long revoked = 0;
  for (std::string* text :
       {&row.person, &row.layout_id, &link.id, &link.label, &link.scope.cell, &layers, &link.sha256}) {
    rows.exchange(into(*text));
  }
  for (long long* number : {&role, &created, &expires, &revoked}) rows.exchange(into(*number));
  rows.alloc();
  rows.prepare(
      fmt::format("SELECT {}, layout, id, label, cell, layers, sha256, role, created, expires, revoked FROM {}"
                  " ORDER BY created DESC, id",
                  person, source));
  rows.define_and_bind();
  std::vector<Links::Held> all;
  for (rows.execute(); rows.fetch();) {
    link.role = static_cast<Role>(role);
    link.created_unix_s = created;
    link.expires_unix_s = expires;
    link.revoked = revoked != 0;
    read_layers(layers, all.emplace_back(row).link.scope);
  }
  return all;
}

}  // namespace

std::string spell_layers(const Scope& scope) {
  std::string text;
  for (const auto& [layer, datatype] : scope.layers) {
    text += fmt::format("{}{}/{}", text.empty() ? "" : ",", layer, datatype);
  }
  return text;
}

Links::Made Links::make(const std::string& layout_id, Link link) {
  check_limits(link);
  link.id = random_token(5);
  link.label = displayable(link.label);
  link.scope.cell = displayable(link.scope.cell);
  std::ranges::sort(link.scope.layers);
  link.scope.layers.erase(std::ranges::unique(link.scope.layers).begin(), link.scope.layers.end());

  std::string code = random_token();
  const std::string hash = hash_of_token(code);
  const std::string layers = spell_layers(link.scope);
  const auto role = static_cast<long long>(link.role);
  const long long created = link.created_unix_s;
  const long long expires = link.expires_unix_s;
  const long long now = unix_now_s();
  const long long forgotten = now - Link::kRememberedS;
  database_.write([&](session& sql) {
    sql << "DELETE FROM links WHERE expires < :forgotten", use(forgotten);
    long long count = 0;
    sql << "SELECT COUNT(*) FROM links WHERE layout = :layout AND revoked = 0 AND expires > :now", into(count),
        use(layout_id), use(now);
    if (std::cmp_greater_equal(count, kMaxLinks)) {
      throw std::invalid_argument(fmt::format("A layout can have {} links. Revoke some first.", kMaxLinks));
    }
    sql << "INSERT INTO links VALUES (:id, :hash, :layout, :label, :role, :cell, :layers, :sha, :created, :expires, 0)",
        use(link.id), use(hash), use(layout_id), use(link.label), use(role), use(link.scope.cell), use(layers),
        use(link.sha256), use(created), use(expires);
  });
  return {std::move(link), std::move(code)};
}

std::vector<Link> Links::of_layout(const std::string& layout_id) {
  std::vector<Link> links;
  database_.read([&](session& sql) { links = select(sql, layout_id, "id <> :value", ""); });
  return links;
}

bool Links::revoke(const std::string& layout_id, const std::string& link_id) {
  bool found = false;
  database_.write([&](session& sql) {
    found = changes_a_row((sql.prepare << "UPDATE links SET revoked = 1 WHERE layout = :layout AND id = :id",
                           use(layout_id), use(link_id)));
  });
  return found;
}

bool Links::renew(const std::string& layout_id, const std::string& link_id, const std::string& sha256) {
  const long long now = unix_now_s();
  bool found = false;
  database_.write([&](session& sql) {
    // An empty hash would open every revision.
    found = changes_a_row((sql.prepare << "UPDATE links SET expires = expires - created + :now, created = :again,"
                                          " sha256 = CASE WHEN sha256 = '' THEN ''"
                                          " ELSE COALESCE(NULLIF(:sha, ''), sha256) END"
                                          " WHERE layout = :layout AND id = :id AND revoked = 0",
                           use(now), use(now), use(sha256), use(layout_id), use(link_id)));
  });
  return found;
}

std::vector<Link> Links::select(session& sql, const std::string& layout_id, const std::string& condition,
                                const std::string& value) {
  soci::statement rows(sql);
  rows.exchange(use(layout_id));
  rows.exchange(use(value));
  std::vector<Link> links;
  for (Held& row : fetch(rows, "''", "links WHERE layout = :layout AND " + condition))
    links.push_back(std::move(row.link));
  return links;
}

std::vector<Links::Held> Links::held_by(session& sql, const std::string& persons) {
  soci::statement rows(sql);
  return fetch(rows, "person", "links JOIN guests ON link = id WHERE person IN " + persons);
}

}  // namespace diecast
