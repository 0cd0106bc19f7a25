#include "server/stream/outlet.h"

#include "protocol/diecast.pb.h"
#include "server/metrics/meters.h"
#include "server/stream/studio.h"

namespace diecast {

template <class Edit>
void Outlet::post(const Edit& edit) {
  {
    const std::scoped_lock lock(mutex_);
    edit();
    news_ = true;
  }
  changed_.notify_one();
}

void Outlet::set_revision(std::shared_ptr<const Revision> revision) {
  post([&] {
    orders_.revision.swap(revision);
    orders_.wishes = {};
  });
}

void Outlet::wish(const Wishes& wishes) {
  post([&] {
    if (wishes.camera != orders_.wishes.camera) orders_.camera_since_s = now_s();
    orders_.wishes = wishes;
  });
}

void Outlet::acknowledge(const Inbox::Ack& ack) {
  std::unique_lock lock(mutex_);
  link_model_.on_ack(now_s(), ack.id, ack.held_s);
  // A follower's stream waits for the leader to rest, and a hundred of them should not wake for every frame.
  if (orders_.follows && now_s() < orders_.stills->rests_at_s) return;
  lock.unlock();
  wake();
}

void Outlet::on_round_trip(double seconds) {
  post([&] { link_model_.on_round_trip(seconds); });
}

void Outlet::on_delivered(uint32_t id) {
  const std::scoped_lock lock(mutex_);
  link_model_.on_delivered(now_s(), id);
}

void Outlet::stop() {
  post([&] { orders_.stop = true; });
}

void Outlet::set_broadcast(std::shared_ptr<SharedStills> stills, bool follows) {
  post([&] {
    orders_.stills.swap(stills);
    orders_.follows = follows;
  });
}

void Outlet::tune(Channel channel) {
  post([&] {
    channel_ = channel;
    orders_.fed = false;
  });
}

LinkState Outlet::link() const {
  const std::scoped_lock lock(mutex_);
  return link_model_.link(now_s());
}

bool Outlet::fed() const {
  const std::scoped_lock lock(mutex_);
  return orders_.fed;
}

std::optional<size_t> Outlet::send(wire::ServerMessage& message, Channel from) {
  const std::scoped_lock lock(mutex_);
  const bool shared = from != nullptr;
  if (message.has_frame()) {
    const bool wanted = shared ? from == channel_ : !orders_.fed;
    if (!wanted || !(message.frame().key() || (shared ? orders_.fed : own_frames_))) return std::nullopt;
    orders_.fed = shared;
    own_frames_ = !shared;
    message.mutable_frame()->set_id(++last_id_);
  } else {
    message.mutable_piece()->set_id(++last_id_);
  }
  std::string bytes = message.SerializeAsString();
  const size_t size = bytes.size();
  count_picture(message.has_frame(), size);
  if (link_model_.take_probe_turn(now_s())) peer->probe();
  link_model_.on_sent(now_s(), last_id_, size);
  // Pings time a link finely enough to pace it. Shared frames are not paced, and would double their cost with them.
  peer->send_picture(std::move(bytes), shared ? 0 : last_id_);
  return size;
}

Outlet::Orders Outlet::take_orders() {
  const std::scoped_lock lock(mutex_);
  news_ = false;
  return orders_;
}

void Outlet::wait(double until_s) {
  std::unique_lock lock(mutex_);
  if (until_s == kNever) {
    changed_.wait(lock, [&] { return news_; });
  } else {
    changed_.wait_until(lock, time_point_at(until_s), [&] { return news_; });
  }
}

void Outlet::wake() {
  post([] {});
}

}  // namespace diecast
