#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <stop_token>
#include <string>

namespace diecast {

struct Chip;

/// What a report's pictures are made from.
struct Picturing {
  const Chip& chip;
  /// Gives the other side of a comparison by its id, or null for the chip itself. Throws `InputError` or `CallError` if
  /// it is no longer to be had.
  std::function<std::shared_ptr<const Chip>(const std::string& id)> open_side;
  uint64_t comparison_bytes = std::numeric_limits<uint64_t>::max();  ///< What one comparison's result may take.
  std::stop_token stop;                                              ///< Makes the report throw `query::Stopped`.
  std::function<void(double)> progress = [](double /*fraction*/) {};
};

}  // namespace diecast
