#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace diecast {

class Database;

/// What came of reading one version of a layout's file.
struct Thumbnail {
  std::string version;
  long long made_unix_ms = 0;
  long long width_nm = 0;  ///< Of the top cell.
  long long height_nm = 0;
  std::string problem;  ///< Why the file cannot be read. Safe to display.
  std::string picture;  ///< WebP. With neither this nor a problem, the layout takes too much memory.
};

/// The newest thumbnail of each layout, for all servers of a database. Thread-safe. Blocks and throws as `Database`
/// does.
class ThumbnailStore {
public:
  using ByLayout = std::unordered_map<std::string, Thumbnail>;

  /// Beyond these, the oldest go.
  static constexpr size_t kMaxKept = 20'000;

  explicit ThumbnailStore(Database& database) : database_(database) {}

  [[nodiscard]] std::optional<Thumbnail> find(const std::string& layout_id, const std::string& version) const;
  void put(const std::string& layout_id, const Thumbnail& thumbnail) const;

  /// Without their pictures. It is the same pointer until one changes.
  std::shared_ptr<const ByLayout> all();

private:
  Database& database_;
  std::mutex mutex_;
  long long sum_of_times_ = 0;
  std::shared_ptr<const ByLayout> all_ = std::make_shared<const ByLayout>();
};

}  // namespace diecast
