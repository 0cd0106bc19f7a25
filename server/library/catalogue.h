#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/cli/fence.h"

namespace diecast {

class Access;

/// One layout that a server shows.
struct Listed {
  std::string id;
  std::string path;  ///< Canonical, and so what access is judged by. Empty for the demo chip.
  std::string
      typed;         ///< If the command line names this very file: as it is spelt there. Else it was found in a folder.
  std::string name;  ///< Without its folder.
  std::string folder;  ///< To show: the served folder's own name, and the way down from it. Empty for a named file.
  uint64_t bytes = 0;
  int64_t changed_unix_s = 0;
};

/// The layouts that a server shows: the files that it was given, and those below the folders. Thread-safe.
class Catalogue {
public:
  struct Options {
    std::vector<std::string> places;  ///< Files and folders, as typed. An empty one stands for the demo chip.
    std::string upload_folder;        ///< Served too. Empty for none.
  };

  /// `access` must outlive the catalogue. Throws `InputError`.
  Catalogue(Access& access, const Options& options);
  ~Catalogue();

  /// Whether it is anything other than one file.
  [[nodiscard]] bool is_library() const;

  /// The canonical path of each place, the upload folder included.
  [[nodiscard]] const std::vector<std::string>& places() const;

  /// Around the folders among those.
  [[nodiscard]] const Fence& fence() const;

  /// Sorted by path, and no more than a few seconds old. This and `find` may wait for the disk and the database.
  std::shared_ptr<const std::vector<Listed>> all();
  std::optional<Listed> find(const std::string& id);

  /// Looks at the disk now.
  void refresh();

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace diecast
