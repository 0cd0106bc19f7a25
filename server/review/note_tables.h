#pragma once

#include <set>
#include <span>

#include "server/review/audience.h"
#include "server/storage/database.h"

namespace diecast {

/// One layout's rows in the review's tables. The statements suit SQLite and PostgreSQL alike.
class NoteTables {
public:
  NoteTables(soci::session& sql, std::string layout_id) : sql_(sql), layout_(std::move(layout_id)) {}

  /// Rises with each transaction that writes. 0 before the first.
  [[nodiscard]] long long last_change() const;

  /// With the deleted ones. Throws `InputError` if one is damaged.
  [[nodiscard]] std::vector<wire::Note> notes_after(long long change) const;
  [[nodiscard]] Revisions revisions() const;
  /// Every name that the layout's main cell has had.
  [[nodiscard]] std::set<std::string> top_cells() const;

  /// Comes first in a transaction that writes, and holds other writers off until its end. Returns its number.
  long long begin_change();
  void put_notes(std::span<const wire::Note> notes);
  void put_revisions(const Revisions& revisions);
  void put_top_cell(const std::string& name);

private:
  soci::session& sql_;
  const std::string layout_;
  long long change_ = 0;
};

struct StoredLayout {
  std::string id;
  std::string path;  ///< Canonical. Empty for the demo chip.
  long long notes = 0;
  long long changed_unix_s = 0;
};

/// Every layout of the data folder, last changed first.
std::vector<StoredLayout> stored_layouts(Database& database);

/// The id of the layout that was opened as `file`, which need no longer exist. Throws `InputError` if there is none.
std::string stored_layout_id(Database& database, const std::filesystem::path& file);

}  // namespace diecast
