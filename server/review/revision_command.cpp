#include <fmt/core.h>

#include "layout/error.h"
#include "layout/text.h"
#include "server/access/access.h"
#include "server/review/carry_over.h"
#include "server/review/note_tables.h"
#include "server/storage/data_folder.h"

namespace diecast {
namespace {

struct RevisionOptions {
  std::string earlier;
  std::string later;
  std::string data;
  std::string database;
  bool list = false;
};

int list(Database& database) {
  for (const StoredLayout& layout : stored_layouts(database)) {
    if (!layout.path.empty()) fmt::print("{:>6} notes  {}\n", layout.notes, displayable(layout.path));
  }
  return 0;
}

int run(const RevisionOptions& options) {
  if (!options.list && (options.earlier.empty() || options.later.empty())) {
    throw InputError("revision needs two files: the earlier one, and then the later one");
  }
  Access access(make_data_folder(options.data), options.database);
  if (options.list) return list(access.database());

  const std::string earlier = stored_layout_id(access.database(), options.earlier);
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(options.later, ignored)) {
    throw InputError(options.later + ": there is no such file; the later revision comes second");
  }
  const std::string later = access.layout_id(options.later);
  if (later == earlier) throw InputError("those are the same file, which keeps its comments when it is regenerated");

  wire::CarriedOver carried;
  access.database().write([&](soci::session& sql) { carried = carry_over(sql, earlier, later); });
  fmt::print("Carried over to {}\n  Comments: {}\n  Drawings and bookmarks: {}\n  Waivers: {}\n",
             displayable(options.later), carried.comments(), carried.other_notes(), carried.waivers());
  return 0;
}

}  // namespace

Command revision_command() {
  const auto options = std::make_shared<RevisionOptions>();
  return {"revision",
          "Declare a file the next revision of another, and copy that one's comments and waivers to it",
          {{"old", "OLD", "The earlier file, which need no longer exist", &options->earlier},
           {"new", "NEW", "The later file", &options->later},
           data_option(options->data),
           database_option(options->database),
           {"--list", "", "List the files that the data folder knows", &options->list}},
          [options] { return run(*options); }};
}

}  // namespace diecast
