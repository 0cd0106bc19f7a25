#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "server/chip/open_chip.h"

namespace diecast {

/// Every chip and marker set that a server has in memory, within its budgets for the host and the GPU. A chip is freed
/// on a thread of its own once its last user lets go, since that takes too long for them. Thread-safe.
class Residents {
public:
  struct Options {
    Limits limits;  ///< Its memory is for all chips together.
    DeviceChoice device = DeviceChoice::kCpu;
    uint64_t max_gpu_mb = 0;  ///< 0 takes what the GPU offers.
  };

  struct Usage {
    uint64_t host_bytes = 0;
    uint64_t host_budget_bytes = 0;
    uint64_t gpu_bytes = 0;
    uint64_t gpu_budget_bytes = 0;  ///< 0 until a GPU has been opened.
  };

  using Make = std::function<std::shared_ptr<const Chip>(const Limits&, const SharedDevice&)>;

  Residents();
  explicit Residents(const Options& options);
  ~Residents();

  /// In a library, `evict` has one idle room leave, and returns false if none is left or leaving. It must not block or
  /// call back. Once it is set, loads that run side by side get separate parts of what is free.
  void set_evictor(std::function<bool()> evict);

  /// The one that chips are drawn on. It starts to open, on another thread, unless it has already.
  Device device();

  /// Has `make` build a chip within the budgets, and adds it. `expected_bytes` is a guess: if that proves too little,
  /// `make` runs again with all the room that can be made. Beside other chips, it runs on a thread of low priority.
  /// Throws whatever `make` and `progress` throw.
  std::shared_ptr<const Chip> admit(uint64_t expected_bytes, const Progress& progress, const Make& make);

  /// Admits what `open_chip` gives. The limits and the device of `options` are not heeded.
  std::shared_ptr<const Chip> open(ChipOptions options, const Progress& progress);

  /// Runs `job` with up to `most_bytes` of what is free now. Nothing leaves or is waited for.
  void lend(uint64_t most_bytes, const std::function<void(const Limits&)>& job);

  /// A chip that was made elsewhere, or is a resident already. It counts while the result is held.
  [[nodiscard]] std::shared_ptr<const Chip> add(std::shared_ptr<const Chip> chip);

  /// Waits until nobody holds any of these residents, or for `patience`.
  void await_release(const std::vector<std::weak_ptr<const Chip>>& chips, std::chrono::seconds patience);

  /// Makes room for markers as `admit` does for a chip. `read` gets the most bytes that it may take, and should end
  /// with `count_markers`.
  void admit_markers(const Progress& progress, const std::function<void(uint64_t max_bytes)>& read);

  /// They count while the result is held. All markers together get half of the budget at most, so that nobody who may
  /// add some can crowd the layouts out. Never waits, and throws `MemoryError`.
  [[nodiscard]] std::shared_ptr<const void> count_markers(uint64_t bytes);

  /// The limits for one more chip, beside these and whatever else runs on the machine. It may wait for loads.
  Limits limits_for_another();

  [[nodiscard]] Usage usage() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace diecast
