#include "server/nets/held_nets.h"

#include "server/base/call_error.h"

namespace diecast {
namespace {

/// A point comes back from a link in micrometres, and so with a rounding error.
bool same_spot(const Foothold& a, const Foothold& b) {
  constexpr double kRoundingDbu = 1e-3;
  return a.conductor == b.conductor && length(a.at - b.at) <= kRoundingDbu;
}

bool answers(const HeldNet& net, const NetQuestion& question) {
  const NetQuestion& own = net.question;
  return own.chip.lock() == question.chip.lock() && own.top == question.top && own.technology == question.technology &&
         same_spot(own.from, question.from) &&
         (own.to && question.to ? same_spot(*own.to, *question.to) : !own.to && !question.to) &&
         (own.limit >= question.limit || net.message.outcome() != wire::TracedNet::OUTCOME_OVER_LIMIT);
}

}  // namespace

std::vector<std::shared_ptr<const HeldNet>> HeldNets::alive() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<const HeldNet>> all;
  for (const std::weak_ptr<const HeldNet>& known : nets_) {
    if (auto net = known.lock()) all.push_back(std::move(net));
  }
  return all;
}

std::shared_ptr<const HeldNet> HeldNets::find(const NetQuestion& question) const {
  std::shared_ptr<const HeldNet> best;
  for (const std::shared_ptr<const HeldNet>& net : alive()) {
    if (answers(*net, question) && (!best || net->question.limit > best->question.limit)) best = net;
  }
  return best;
}

std::shared_ptr<const HeldNet> HeldNets::add(HeldNet net) {
  const auto weight = [this](const HeldNet& one) {
    return one.question.limit > small_shapes_ ? static_cast<uint64_t>(one.message.shapes()) : 0;
  };
  const std::scoped_lock lock(mutex_);
  if (auto known = find(net.question)) return known;
  uint64_t shapes = weight(net);
  for (const std::shared_ptr<const HeldNet>& other : alive()) shapes += weight(*other);
  if (shapes > most_shapes_) {
    throw CallError(CallError::kUnavailable,
                    "The server holds as many large nets as it can. Remove one, or ask others to, and try again.");
  }
  std::erase_if(nets_, [](const std::weak_ptr<const HeldNet>& known) { return known.expired(); });
  auto added = std::make_shared<const HeldNet>(std::move(net));
  nets_.emplace_back(added);
  return added;
}

}  // namespace diecast
