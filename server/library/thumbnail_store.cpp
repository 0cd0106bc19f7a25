#include "server/library/thumbnail_store.h"

#include <fmt/core.h>
#include <soci/soci.h>

#include <chrono>

#include "server/base/base64.h"
#include "server/storage/database.h"

namespace diecast {

using soci::into;
using soci::use;

std::optional<Thumbnail> ThumbnailStore::find(const std::string& layout_id, const std::string& version) const {
  Thumbnail row{version};
  database_.read([&](soci::session& sql) {
    sql << "SELECT made, width_nm, height_nm, problem, picture FROM thumbnails WHERE layout = :id AND version = "
           ":version",
        into(row.made_unix_ms), into(row.width_nm), into(row.height_nm), into(row.problem), into(row.picture),
        use(layout_id), use(version);
  });
  row.picture = from_base64(row.picture);
  return row.made_unix_ms == 0 ? std::nullopt : std::optional(std::move(row));
}

void ThumbnailStore::put(const std::string& layout_id, const Thumbnail& thumbnail) const {
  const long long now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  const std::string picture = to_base64(thumbnail.picture);
  database_.write([&](soci::session& sql) {
    sql << "INSERT INTO thumbnails VALUES (:id, :version, :made, :width, :height, :problem, :picture)"
           " ON CONFLICT (layout) DO UPDATE SET version = excluded.version, made = excluded.made,"
           " width_nm = excluded.width_nm, height_nm = excluded.height_nm, problem = excluded.problem,"
           " picture = excluded.picture",
        use(layout_id), use(thumbnail.version), use(now), use(thumbnail.width_nm), use(thumbnail.height_nm),
        use(thumbnail.problem), use(picture);
    sql << fmt::format(
        "DELETE FROM thumbnails WHERE made <= (SELECT made FROM thumbnails ORDER BY made DESC LIMIT 1 OFFSET {})",
        kMaxKept);
  });
}

std::shared_ptr<const ThumbnailStore::ByLayout> ThumbnailStore::all() {
  const std::scoped_lock lock(mutex_);
  database_.read([&](soci::session& sql) {
    long long sum = 0;
    sql << "SELECT COALESCE(SUM(made), 0) FROM thumbnails", into(sum);
    if (sum == sum_of_times_) return;
    ByLayout all;
    std::string id;
    Thumbnail row;
    soci::statement rows =
        (sql.prepare << "SELECT layout, version, made, width_nm, height_nm, problem FROM thumbnails", into(id),
         into(row.version), into(row.made_unix_ms), into(row.width_nm), into(row.height_nm), into(row.problem));
    for (rows.execute(); rows.fetch();) all[id] = row;
    all_ = std::make_shared<const ByLayout>(std::move(all));
    sum_of_times_ = sum;
  });
  return all_;
}

}  // namespace diecast
