#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "server/chip/revision.h"
#include "server/net/peer.h"
#include "server/steering/inbox.h"
#include "server/steering/link_model.h"
#include "server/stream/shared_stills.h"

namespace diecast {

namespace wire {
class ServerMessage;
}

/// Where one connection's pictures go out, whether its own stream or a broadcast made them. It numbers them, learns
/// the link from them, and sees to it that no frame is sent without the one that it builds on. It is also the mailbox
/// of that stream. Thread-safe.
class Outlet {
public:
  /// Names one encode of a broadcast. Null is the connection's own.
  using Channel = const void*;

  /// What the connection's own stream is to do.
  struct Orders {
    std::shared_ptr<const Revision> revision;
    Wishes wishes;
    double camera_since_s = 0;
    std::shared_ptr<SharedStills> stills;  ///< Present while it belongs to a broadcast,
    bool follows = false;                  ///< and is not the leader.
    bool fed = false;                      ///< The last frame came from the channel, and the next one may.
    bool stop = false;
  };

  explicit Outlet(std::shared_ptr<Peer> peer) : peer(std::move(peer)) {}

  /// Forgets the wishes, which were made for another.
  void set_revision(std::shared_ptr<const Revision> revision);
  void wish(const Wishes& wishes);
  void acknowledge(const Inbox::Ack& ack);
  void on_round_trip(double seconds);
  void on_delivered(uint32_t id);
  void stop();

  /// Null leaves the broadcast. The stills may be of a subject that the wishes have yet to bring.
  void set_broadcast(std::shared_ptr<SharedStills> stills, bool follows);
  /// Takes shared frames from `channel` alone, starting with its next key frame.
  void tune(Channel channel);

  [[nodiscard]] LinkState link() const;
  [[nodiscard]] bool fed() const;

  /// Gives the frame or piece its id, sends it, and returns its size. Nothing for a frame that would be no use.
  std::optional<size_t> send(wire::ServerMessage& message, Channel from = nullptr);

  Orders take_orders();
  /// Sleeps until that time, or until there is news since `take_orders`.
  void wait(double until_s);
  void wake();

  const std::shared_ptr<Peer> peer;

private:
  template <class Edit>
  void post(const Edit& edit);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  bool news_ = false;
  Orders orders_;
  LinkModel link_model_;
  Channel channel_ = nullptr;
  bool own_frames_ = false;  // The last frame came from the connection's own stream.
  uint32_t last_id_ = 0;
};

}  // namespace diecast
