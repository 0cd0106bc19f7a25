#pragma once

#include <array>
#include <filesystem>
#include <map>

#include "server/storage/engine.h"

namespace diecast {

struct PathColumn {
  const char* table;
  const char* column;
  const char* holder;  ///< The rest of the table's key.
};

/// Every column that holds a canonical path, besides `layouts.path`. The audit log's are history, and stay.
inline constexpr std::array<PathColumn, 3> kPlaceColumns = {
    {{"place_codes", "place", "hash"}, {"place_owners", "place", "person"}, {"token_places", "place", "token"}}};

/// The paths, by id, of the layouts that have comments, links, markers, waivers or a saved technology.
std::map<std::string, std::string> reviewed_layouts(soci::session& sql);

/// Records that the file or folder `from` is now `to`, so that its layouts keep their ids, and all that hangs on them.
/// Returns how many those are. Nobody else may have `engine` open. Throws `InputError`, and then changes nothing.
size_t move_paths(Engine& engine, const std::filesystem::path& from, const std::filesystem::path& to);

/// The same within a write, for canonical paths, of which `from` need hold no layout.
size_t move_stored_paths(soci::session& sql, const std::string& from, const std::string& to);

}  // namespace diecast
