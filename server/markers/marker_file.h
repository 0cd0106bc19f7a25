#pragma once

#include <memory>
#include <string>

#include "server/markers/marker_memory.h"
#include "server/storage/database.h"

namespace diecast {

/// One set of markers, and where it came from.
struct MarkerFile {
  uint64_t id = 0;   ///< Not 0.
  std::string name;  ///< Safe to display, as is `problem`.
  /// Null while it is first being read, or if that failed.
  std::shared_ptr<const MarkerCatalog> catalog;
  std::string problem;
  std::string stored_by;  ///< The `Grant::person` who uploaded it, if anybody did.

  /// For a set that the server made itself: it is placed without any check that it belongs to the layout.
  bool known_to_fit = false;
  /// Only the differences of a comparison have this: they come placed, in the one chip that they are of.
  std::shared_ptr<const MarkerMap> comparison_map;

  [[nodiscard]] bool loading() const { return !catalog && problem.empty(); }
};

/// A file of `--markers`, before it has been read.
MarkerFile unread_marker_file(const std::string& path);

/// Never throws for a bad file: that sets `problem`.
MarkerFile read_marker_file(const std::string& path, const MarkerMemory& memory = {});

/// The marker files that people have uploaded for one layout. Methods block on the disk.
class StoredMarkerFiles {
public:
  static constexpr size_t kMaxFiles = 32;
  static constexpr size_t kMaxGzippedBytes = 256 << 20;

  StoredMarkerFiles(Database& database, std::string layout_id)
      : database_(database), layout_id_(std::move(layout_id)) {}

  /// Oldest first, and unread.
  [[nodiscard]] std::vector<MarkerFile> list() const;
  [[nodiscard]] MarkerFile read(MarkerFile file, const MarkerMemory& memory = {}) const;

  /// A file as it is stored, which takes about as long to make as the file does to read.
  struct Packed {
    std::string content;
    std::string waivers;
  };
  /// Throws `CallError`.
  static Packed pack(std::string_view bytes, std::string_view waiver_bytes);

  /// These are durable on return, or throw `CallError`.
  void add(const MarkerFile& file, const Packed& packed) const;
  void remove(uint64_t id) const;

private:
  Database& database_;
  std::string layout_id_;
};

}  // namespace diecast
