#pragma once

#include "server/access/link.h"
#include "server/storage/database.h"

namespace diecast {

/// The stored links of every layout. Thread-safe, and blocks and throws as `Database` does.
class Links {
public:
  static constexpr size_t kMaxLinks = 1000;  ///< Of one layout, that are neither expired nor revoked.
  static constexpr size_t kMaxLabelBytes = 200;
  static constexpr int64_t kMaxLifeS = 365 * Link::kDayS;

  struct Made {
    Link link;
    std::string code;  ///< Only its hash is kept.
  };

  /// A link that somebody has opened.
  struct Held {
    std::string person;
    std::string layout_id;
    Link link;
  };

  explicit Links(Database& database) : database_(database) {}

  /// Stores `link` under a new id. Throws `std::invalid_argument`, with a sentence, if it is past a limit.
  Made make(const std::string& layout_id, Link link);

  /// Newest first. A link is forgotten a month after it has expired.
  std::vector<Link> of_layout(const std::string& layout_id);

  /// False if the layout has no such link.
  bool revoke(const std::string& layout_id, const std::string& link_id);

  /// Starts the link's life again and, if it is for one revision, moves it to that with `sha256`.
  /// False if the layout has no such link, or it has been revoked.
  bool renew(const std::string& layout_id, const std::string& link_id, const std::string& sha256);

  /// The layout's links, newest first, for which the SQL `condition` holds with `value` for its ":value".
  static std::vector<Link> select(soci::session& sql, const std::string& layout_id, const std::string& condition,
                                  const std::string& value);

  /// Newest first. `persons` is a list in SQL.
  static std::vector<Held> held_by(soci::session& sql, const std::string& persons);

private:
  Database& database_;
};

/// Such as "68/20,69/20".
std::string spell_layers(const Scope& scope);

}  // namespace diecast
