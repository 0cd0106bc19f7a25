#include "server/storage/data_folder.h"

#include <cstdlib>

#include "layout/error.h"
#include "server/storage/sqlite.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

fs::path default_folder() {
  // The XDG specification says to ignore a relative path.
  const char* state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && state[0] == '/') return fs::path(state) / "diecast";
  const char* home = std::getenv("HOME");
  if (home == nullptr || home[0] == '\0') throw InputError("HOME is not set; name a data folder with --data");
  return fs::path(home) / ".local/state/diecast";
}

}  // namespace

Option data_option(std::string& folder) {
  return {"--data", "DIR", "Where reviews, links and the certificate are kept; by default ~/.local/state/diecast",
          &folder};
}

Option database_option(std::string& url) {
  return {"--database", "URL", "postgresql://USER@HOST/NAME, instead of the SQLite database in the data folder", &url};
}

fs::path data_folder_path(const std::string& folder) {
  return folder.empty() ? default_folder() : fs::path(folder);
}

fs::path make_data_folder(const std::string& folder) {
  fs::path path = data_folder_path(folder);
  try {
    if (fs::create_directories(path)) fs::permissions(path, fs::perms::owner_all);
  } catch (const fs::filesystem_error& error) {
    throw InputError(path.string() + ": cannot make the data folder: " + error.code().message());
  }
  return path;
}

fs::path used_data_folder(const std::string& folder, const std::string& database_url) {
  if (!database_url.empty()) return {};
  fs::path path = data_folder_path(folder);
  std::error_code error;
  if (fs::exists(path / kSqliteFileName, error)) return path;
  if (error) throw InputError(path.string() + ": " + error.message() + "; run this as the server's user");
  throw InputError(path.string() +
                   ": diecast has stored nothing there; give the server's --config, --data or --database");
}

}  // namespace diecast
