#pragma once

#include <future>
#include <initializer_list>
#include <vector>

#include "server/codec/h264_encoder.h"

namespace diecast {

/// The ways to make H.264 that a server uses, best first. Thread-safe.
class Encoders {
public:
  // NOLINTBEGIN(google-explicit-constructor)
  Encoders(std::vector<EncoderRow> rows) : known_(std::move(rows)) {}
  Encoders(std::initializer_list<EncoderRow> rows) : known_(rows) {}
  // NOLINTEND(google-explicit-constructor)

  /// Trying a hardware encoder loads its driver, which no picture should wait for. Until `trial` has ended, x264
  /// serves.
  static Encoders on_trial(std::shared_future<std::vector<EncoderRow>> trial);

  /// Never waits for another thread. The rows last as long as this does.
  [[nodiscard]] const std::vector<EncoderRow>& rows() const;

private:
  std::vector<EncoderRow> known_;
  std::shared_future<std::vector<EncoderRow>> trial_;
};

}  // namespace diecast
