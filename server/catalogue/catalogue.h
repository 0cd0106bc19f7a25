#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/base/fence.h"

namespace diecast {

class Access;

/// One layout that a server shows.
struct Listed {
  std::string id;
  std::string path;    ///< Canonical, and so what access is judged by. Empty for the demo chip.
  std::string typed;   ///< As the command line spells it, if that names this very file.
  std::string name;    ///< Without its folder.
  std::string folder;  ///< To show: the served folder's own name, and the way down from it. Empty for a named file.
  uint64_t bytes = 0;  ///< This and the rest are only set in a library.
  int64_t changed_unix_s = 0;
  std::string version;  ///< Changes with the file and the style files beside it. The same on every server.
};

/// The layouts that a server shows: the files that it was given, and those below the folders. A thread of its own looks
/// at the disk, but only after somebody has asked. Thread-safe.
class Catalogue {
public:
  struct Options {
    std::vector<std::string> places;  ///< Files and folders, as typed. An empty one stands for the demo chip.
    std::string upload_folder;        ///< A library makes it, and serves it too. Empty for none.
    std::string data_folder;          ///< Never served, even if a place holds it.
    uint64_t upload_quota_bytes = uint64_t{10} << 30;
    size_t max_layouts = 100'000;
    size_t max_folders = 500'000;
  };

  /// `access` must outlive the catalogue. Throws `InputError`.
  Catalogue(Access& access, const Options& options);
  ~Catalogue();

  /// Whether it is anything other than one file.
  [[nodiscard]] bool is_library() const;

  /// The canonical path of each place, the upload folder included.
  [[nodiscard]] const std::vector<std::string>& places() const;

  /// Canonical. Empty for none.
  [[nodiscard]] const std::string& upload_folder() const;
  [[nodiscard]] uint64_t upload_quota_bytes() const;

  /// Around the folders among those.
  [[nodiscard]] const Fence& fence() const;

  /// Sorted by path, and the same pointer until something changes. If the list is old, the first to ask waits briefly
  /// for a new one. While the database is away, the last list stands.
  std::shared_ptr<const std::vector<Listed>> all();

  /// Sentences on what is missing from the list, and why. They name folders.
  [[nodiscard]] std::vector<std::string> notices() const;

  /// These two look at one file as it is now, listed yet or not. They never wait for a scan, but may for the disk and
  /// the database, and throw as `Database` does.
  std::optional<Listed> find(const std::string& id);
  std::optional<Listed> at(const std::filesystem::path& path);

  /// From the last list, and what those two have found since. Never waits.
  [[nodiscard]] std::optional<std::string> listed_path(const std::string& id) const;

  /// Waits for a look at every folder, or at those within the canonical `folder`, that begins after the call.
  void refresh(const std::string& folder = "/");

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace diecast
