#include "server/storage/engine.h"

#include <soci/error.h>

#include <sstream>

#include "layout/error.h"
#include "layout/text.h"
#include "server/storage/postgres.h"
#include "server/storage/sqlite.h"

namespace diecast {

void Engine::claim(soci::session& sql) {
  if (!shut_others_out(sql)) throw InputError(name + " is in use; stop the servers that use it first");
}

std::unique_ptr<Engine> open_engine(const std::filesystem::path& data_folder, const std::string& url) {
  return url.empty() ? open_sqlite(data_folder / kSqliteFileName) : open_postgres(url);
}

std::string in_one_line(const soci::soci_error& error) {
  std::istringstream words(error.get_error_message());
  std::string line;
  for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
  return displayable(line);
}

}  // namespace diecast
