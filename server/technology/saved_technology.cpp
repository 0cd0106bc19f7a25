#include "server/technology/saved_technology.h"

#include <soci/soci.h>

#include "protocol/technology.pb.h"
#include "server/base/base64.h"
#include "server/steering/technology_wire.h"
#include "server/storage/saving.h"

namespace diecast {

std::optional<SavedTechnology> load_technology(Database& database, const std::string& layout_id) {
  std::string digest;
  std::string text;
  database.read([&](soci::session& sql) {
    sql << "SELECT files, technology FROM technologies WHERE layout = :layout", soci::use(layout_id),
        soci::into(digest), soci::into(text);
  });
  wire::Technology message;
  if (text.empty() || !message.ParseFromString(from_base64(text))) return std::nullopt;
  return SavedTechnology{technology_from(message), digest};
}

void save_technology(Database& database, const std::string& layout_id, const std::optional<SavedTechnology>& saved) {
  save(database, [&](soci::session& sql) {
    sql << "DELETE FROM technologies WHERE layout = :layout", soci::use(layout_id);
    if (!saved) return;
    const std::string text = to_base64(to_wire(*saved->technology).SerializeAsString());
    sql << "INSERT INTO technologies VALUES (:layout, :files, :technology)", soci::use(layout_id),
        soci::use(saved->files_digest), soci::use(text);
  });
}

}  // namespace diecast
