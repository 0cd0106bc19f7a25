#pragma once

#include <cstdint>
#include <string>

namespace diecast {

class Room;
struct Caller;

/// Records in the audit log that the caller exports `what`, and only then offers them the file. Returns its handle.
/// Waits for the database, and throws `CallError`.
uint32_t export_file(Room& room, const Caller& caller, const std::string& what, std::string bytes);

/// Lets a page say that it saves something which it has drawn itself.
void add_export_routes(Room& room);

}  // namespace diecast
