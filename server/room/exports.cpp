#include "server/room/exports.h"

#include "protocol/sharing.pb.h"
#include "server/access/access.h"
#include "server/access/audit.h"
#include "server/room/room.h"

namespace diecast {
namespace {

void record_export(Room& room, const Caller& caller, const std::string& what) {
  audit(room.access.database(), caller.seat->grant, Deed::kExported, room.layout_id, what);
}

}  // namespace

uint32_t export_file(Room& room, const Caller& caller, const std::string& what, std::string bytes) {
  record_export(room, caller, what);
  return caller.seat->files.offer(std::move(bytes));
}

void add_export_routes(Room& room) {
  room.routes.add<wire::ExportNotice>(Role::kViewer, Lane::kStore, [&room](const Caller& caller, const auto& notice) {
    record_export(room, caller, notice.kind() == wire::ExportNotice::SECTION ? "cross-section" : "picture");
    return wire::ExportRecorded();
  });
}

}  // namespace diecast
