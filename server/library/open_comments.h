#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace diecast {

class Database;

/// Counts the unresolved comments of all layouts, loaded or not, and reads each note only once. Thread-safe.
class OpenComments {
public:
  struct Count {
    uint32_t plain = 0;
    std::map<std::string, uint32_t> by_side;  ///< Those on a comparison, which take access to its other side.
  };
  using ByLayout = std::unordered_map<std::string, Count>;

  explicit OpenComments(Database& database) : database_(database) {}

  /// The same pointer until a note changes. Blocks and throws as `Database` does.
  std::shared_ptr<const ByLayout> counts();

private:
  struct Tally {
    long long last_change = 0;
    std::map<std::string, std::optional<std::string>> open;  ///< By the note's id: the other side, if it has one.
  };

  Database& database_;
  std::mutex mutex_;
  long long changes_ = 0;
  std::unordered_map<std::string, Tally> tallies_;
  std::shared_ptr<const ByLayout> counts_ = std::make_shared<const ByLayout>();
};

}  // namespace diecast
