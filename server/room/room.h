#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "server/room/routes.h"

namespace diecast {

class Access;

/// Those who look at one layout, and the calls that they may make. Features add their routes and listeners before
/// anybody is admitted; all else is thread-safe.
class Room {
public:
  Room(Access& access, std::string layout_id) : access(access), layout_id(std::move(layout_id)) {}

  /// A connection takes its seat once it has a revision to be shown.
  [[nodiscard]] std::vector<std::shared_ptr<Seat>> seats() const;

  /// Sends `event` to each seat that `may_hear`.
  void tell(const google::protobuf::MessageLite& event, const std::function<bool(const Seat&)>& may_hear) const;

  /// The newest revision, whole. Null until the layout has loaded.
  [[nodiscard]] std::shared_ptr<const Revision> revision() const;

  void enter(std::shared_ptr<Seat> seat);
  void leave(const Seat& seat);
  void set_revision(std::shared_ptr<const Revision> revision);

private:
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<Seat>> seats_;
  std::shared_ptr<const Revision> revision_;

public:
  // Last, and so destroyed first: routes and listeners own threads that use the members above.
  Access& access;
  const std::string layout_id;
  std::vector<std::string> marker_files;  ///< From `--markers`.
  /// In a library: the layout's file, beside which more marker files are found, within the fence. Else empty.
  std::filesystem::path markers_beside;
  Fence fence;
  /// The file on disk has changed and is not yet shown, so what has been written beside it belongs to another revision.
  std::atomic<bool> file_is_ahead = false;
  Routes routes;
  std::vector<std::function<void(const Seat&)>> on_leave;
  /// Called on the loading thread, for the first revision too, before any seat is shown it.
  std::vector<std::function<void(const std::shared_ptr<const Revision>&)>> on_revision;
};

}  // namespace diecast
