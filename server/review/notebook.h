#pragma once

#include <memory>
#include <unordered_map>

#include "server/review/note_tables.h"

namespace diecast {

struct Chip;

/// How much of its limits a layout's review has used.
struct NoteTally {
  /// `sign` is 1 to add a note, and -1 to take it away.
  void count(const wire::Note& note, int sign);
  /// Throws `CallError` if this is past a limit, and further past than `before`.
  void check_growth_from(const NoteTally& before) const;

  int64_t notes = 0;
  int64_t stored_bytes = 0;
  int64_t sent_bytes = 0;
  uint32_t last_number = 0;
};

/// A copy in memory of one layout's notes and revisions, which other processes may change too. Not thread-safe.
class Notebook {
public:
  using NotePointer = std::shared_ptr<const wire::Note>;

  using ChipFinder = std::function<std::shared_ptr<const Chip>(const std::string& sha256)>;

  struct News {
    std::vector<std::pair<NotePointer, NotePointer>> notes;  ///< Before, which may be null, and after.
    bool revisions = false;
  };

  Notebook(Database& database, std::string layout_id) : database_(database), layout_id_(std::move(layout_id)) {}

  /// Reads what has changed in the database.
  void refresh();

  /// Call `refresh` first. Durable on return. Throws `CallError`, and then has changed nothing.
  /// A new comment keeps a print of its area in the chip that `whole_chip_of` gives for its revision, unless that is
  /// null.
  void change(const wire::NoteChange& unchecked, const Audience& writer, const wire::Person& author,
              const ChipFinder& whole_chip_of);

  /// Makes `sha256` the latest revision, unless it is known, and notes the name of its main cell, if there is one.
  /// Throws `CallError`.
  void add_revision(const std::string& sha256, const std::string& main_cell = "");

  /// What has changed since the last call.
  News take_news() { return std::exchange(news_, {}); }

  /// Null if there is none.
  [[nodiscard]] const wire::Note* find(const std::string& id) const;
  [[nodiscard]] const std::unordered_map<std::string, NotePointer>& notes() const { return notes_; }
  [[nodiscard]] const Revisions& revisions() const { return revisions_; }
  [[nodiscard]] const std::set<std::string>& top_cells() const { return top_cells_; }

private:
  void catch_up(const NoteTables& tables, long long change);
  void keep(wire::Note note);

  Database& database_;
  const std::string layout_id_;
  long long last_change_ = 0;
  std::unordered_map<std::string, NotePointer> notes_;  ///< With the deleted ones.
  Revisions revisions_;
  std::set<std::string> top_cells_;
  NoteTally tally_;
  News news_;
  std::weak_ptr<const Chip> hashed_chip_;
  std::vector<uint64_t> cell_hashes_;  ///< Its `CellHashes`.
};

}  // namespace diecast
