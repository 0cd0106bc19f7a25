#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace diecast {

class Database;

// These block and throw as `Database` does.

/// The ids of many canonical paths, by path, made where there is none. Servers that ask at once get the same.
/// A path of over 2,000 bytes is left out.
std::unordered_map<std::string, std::string> layout_ids(Database& database, std::vector<std::string> paths);

/// The hashes of the revisions that have been shown or shared of the layout at `path`.
std::set<std::string> known_revisions(Database& database, const std::string& path);

/// Ends the links to the layout at `path`, and parts its id and its review from that path, so that the next file there
/// starts afresh. Returns the id, or nothing if it had none.
std::string retire_layout_id(Database& database, const std::string& path);

}  // namespace diecast
