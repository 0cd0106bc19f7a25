#pragma once

#include <map>
#include <mutex>

#include "server/markers/shown_markers.h"
#include "server/room/seat.h"

namespace diecast {

/// A room's marker sets, placed in its layout, and what people have decided about them. Seats that have asked for their
/// shelf are told when it changes. Thread-safe; all but `shelf_for` and `ledger` may wait for the disk, or for a set to
/// be placed.
class MarkerDesk {
public:
  MarkerDesk(Database& database, const std::string& layout_id, Residents& residents)
      : memory{&residents}, database_(database), ledger_(layout_id) {}

  /// Places every set again.
  void set_revision(const std::shared_ptr<const Revision>& revision);

  /// Shows a set to the room, in place of any with its id. `store` runs while the set is being placed, and if it
  /// throws, nothing changes.
  void put(MarkerFile file, const std::function<void()>& store = {});
  void drop(uint64_t id);
  [[nodiscard]] std::vector<std::shared_ptr<const MarkerFile>> files() const;

  /// Shows one seat a comparison's differences in `revision`, which is that seat's, in place of any that it had. They
  /// can be browsed, waived and exported like any other set.
  void lend(const std::shared_ptr<Seat>& seat, const std::shared_ptr<const MarkerFile>& file, const Revision& revision);
  void take_back(uint32_t seat_id);

  /// What the seat may see. A link that is limited to some layers sees only what it has been lent, since another marker
  /// does not say which layers it gives away.
  MarkerShelf shelf_for(const std::shared_ptr<Seat>& seat);

  /// Calls `choose` with the seat's shelf, made current under the database's write lock, and stores the keys that it
  /// returns. Returns how many. Throws `CallError`.
  size_t decide(const std::shared_ptr<Seat>& seat, const MarkerDecision& decision,
                const std::function<std::vector<MarkerKey>(const MarkerShelf&)>& choose);

  /// Takes in what other processes have decided.
  void catch_up();

  [[nodiscard]] bool has_listeners() const;
  [[nodiscard]] const MarkerLedger& ledger() const { return ledger_; }

  const MarkerMemory memory;

private:
  using Files = std::vector<std::shared_ptr<const MarkerFile>>;
  using Shelves = std::map<std::string, MarkerShelf>;  ///< By the cell of a scope; "" for the whole layout.

  struct Loan {
    std::shared_ptr<Seat> seat;
    std::shared_ptr<const ShownMarkers> shown;
  };

  std::optional<MarkerShelf> known_shelf(const std::shared_ptr<Seat>& seat);
  // These need `changing_`.
  MarkerShelf make_shelf(const std::shared_ptr<Seat>& seat);
  [[nodiscard]] Shelves arranged(const Files& files) const;
  void apply(std::span<const LedgerEntry> entries);
  void publish(Shelves shelves);
  void set_loan(uint32_t seat_id, Loan loan);

  Database& database_;
  MarkerLedger ledger_;

  mutable std::mutex changing_;  ///< Held for the whole of each change. Taken before the database's lock.
  Files files_;
  std::weak_ptr<const Revision> revision_;

  mutable std::mutex reading_;  ///< Held briefly. The next two are written under both.
  Shelves shelves_ = {{"", {}}};
  std::map<uint32_t, Loan> loans_;  ///< By seat.
  std::map<uint32_t, std::weak_ptr<Seat>> listeners_;
};

}  // namespace diecast
