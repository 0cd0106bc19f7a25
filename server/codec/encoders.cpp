#include "server/codec/encoders.h"

#include <algorithm>
#include <chrono>

namespace diecast {

Encoders Encoders::on_trial(std::shared_future<std::vector<EncoderRow>> trial) {
  Encoders encoders = {*std::ranges::find(encoder_table(), &open_x264, &EncoderRow::opener)};
  encoders.trial_ = std::move(trial);
  return encoders;
}

const std::vector<EncoderRow>& Encoders::rows() const {
  const bool tried = trial_.valid() && trial_.wait_for(std::chrono::seconds(0)) != std::future_status::timeout;
  return tried ? trial_.get() : known_;
}

}  // namespace diecast
