#include "server/markers/marker_desk.h"

#include <future>

#include "protocol/markers.pb.h"
#include "server/storage/saving.h"

namespace diecast {
namespace {

std::shared_ptr<const ShownMarkers> find_shown(const MarkerShelf& shelf,
                                               const std::shared_ptr<const MarkerFile>& source, uint32_t revision) {
  const auto found = std::ranges::find_if(
      shelf, [&](const auto& shown) { return shown->source == source && shown->revision == revision; });
  return found == shelf.end() ? nullptr : *found;
}

}  // namespace

void MarkerDesk::set_revision(const std::shared_ptr<const Revision>& revision) {
  const std::scoped_lock lock(changing_);
  revision_ = revision;
  publish(arranged(files_));
}

void MarkerDesk::put(MarkerFile file, const std::function<void()>& store) {
  catch_up();
  const std::scoped_lock lock(changing_);
  std::future<void> stored = store ? std::async(std::launch::async, store) : std::future<void>();
  Files files = files_;
  const auto known = std::ranges::find(files, file.id, &MarkerFile::id);
  (known == files.end() ? files.emplace_back() : *known) = std::make_shared<MarkerFile>(std::move(file));
  Shelves shelves = arranged(files);
  if (store) stored.get();
  files_ = std::move(files);
  publish(std::move(shelves));
}

void MarkerDesk::drop(uint64_t id) {
  const std::scoped_lock lock(changing_);
  std::erase_if(files_, [&](const auto& file) { return file->id == id; });
  publish(arranged(files_));
}

std::vector<std::shared_ptr<const MarkerFile>> MarkerDesk::files() const {
  const std::scoped_lock lock(changing_);
  return files_;
}

void MarkerDesk::lend(const std::shared_ptr<Seat>& seat, const std::shared_ptr<const MarkerFile>& file,
                      const Revision& revision) {
  const std::scoped_lock lock(changing_);
  for (const auto& [id, loan] : loans_) {
    if (loan.shown->file == file) return set_loan(seat->id, {seat, loan.shown});
  }
  ShownMarkers shown = show_markers(file, revision.chip->layout, ledger_.all_standing());
  shown.revision = revision.number;
  set_loan(seat->id, {seat, std::make_shared<const ShownMarkers>(std::move(shown))});
}

void MarkerDesk::take_back(uint32_t seat_id) {
  const std::scoped_lock lock(changing_);
  if (const auto loan = loans_.find(seat_id); loan != loans_.end()) set_loan(seat_id, {loan->second.seat});
}

void MarkerDesk::set_loan(uint32_t seat_id, Loan loan) {
  const std::shared_ptr<Seat> seat = loan.seat;
  {
    const std::scoped_lock lock(reading_);
    std::swap(loans_[seat_id], loan);  // The old one is freed without the lock.
    if (!loans_[seat_id].shown) loans_.erase(seat_id);
  }
  seat->tell(wire::MarkersChanged());
}

std::optional<MarkerShelf> MarkerDesk::known_shelf(const std::shared_ptr<Seat>& seat) {
  const std::scoped_lock lock(reading_);
  MarkerShelf shelf;
  if (const auto loan = loans_.find(seat->id); loan != loans_.end()) shelf.push_back(loan->second.shown);
  if (!seat->grant.scope.layers.empty()) return shelf;
  if (listeners_.emplace(seat->id, seat).second) {
    std::erase_if(listeners_, [](const auto& listener) { return listener.second.expired(); });
  }
  const auto found = shelves_.find(seat->grant.scope.cell);
  if (found == shelves_.end()) return std::nullopt;
  shelf.insert(shelf.end(), found->second.begin(), found->second.end());
  return shelf;
}

MarkerShelf MarkerDesk::make_shelf(const std::shared_ptr<Seat>& seat) {
  if (!known_shelf(seat)) publish(arranged(files_));
  return known_shelf(seat).value_or(MarkerShelf());
}

MarkerShelf MarkerDesk::shelf_for(const std::shared_ptr<Seat>& seat) {
  if (std::optional<MarkerShelf> shelf = known_shelf(seat)) return std::move(*shelf);
  const std::scoped_lock lock(changing_);
  return make_shelf(seat);
}

size_t MarkerDesk::decide(const std::shared_ptr<Seat>& seat, const MarkerDecision& decision,
                          const std::function<std::vector<MarkerKey>(const MarkerShelf&)>& choose) {
  const std::scoped_lock lock(changing_);
  make_shelf(seat);  // The first time, too slow for a transaction.
  LedgerEntry entry{decision};
  save(database_, [&](soci::session& sql) {
    apply(ledger_.catch_up(sql));
    entry.keys = choose(make_shelf(seat));
    if (!entry.keys.empty()) ledger_.append(sql, {&entry, 1});
  });
  database_.read([&](soci::session& sql) { apply(ledger_.catch_up(sql)); });
  return entry.keys.size();
}

void MarkerDesk::catch_up() {
  const std::scoped_lock lock(changing_);
  database_.read([&](soci::session& sql) { apply(ledger_.catch_up(sql)); });
}

bool MarkerDesk::has_listeners() const {
  const std::scoped_lock lock(reading_);
  return !loans_.empty() ||
         std::ranges::any_of(listeners_, [](const auto& listener) { return !listener.second.expired(); });
}

MarkerDesk::Shelves MarkerDesk::arranged(const Files& files) const {
  const std::shared_ptr<const Revision> revision = revision_.lock();
  if (!revision) return shelves_;
  const Layout& layout = revision->chip->layout;
  Shelves shelves = {{"", {}}};
  {
    const std::scoped_lock lock(reading_);
    for (const auto& [id, listener] : listeners_) {
      if (const std::shared_ptr<Seat> seat = listener.lock()) shelves[seat->grant.scope.cell];
    }
  }
  const std::vector<LedgerEntry> decisions = ledger_.all_standing();
  for (const std::shared_ptr<const MarkerFile>& file : files) {
    // The whole layout's shelf comes first, and the others are cut from it.
    for (auto& [cell, shelf] : shelves) {
      const auto before = shelves_.find(cell);
      if (const auto kept = before == shelves_.end() ? nullptr : find_shown(before->second, file, revision->number)) {
        shelf.push_back(kept);
        continue;
      }
      std::optional<ShownMarkers> shown = cell.empty()
                                              ? show_markers(file, layout, decisions, memory)
                                              : show_within(*shelves[""].back(), cell, layout, decisions, memory);
      if (!shown) continue;
      shown->revision = revision->number;
      shelf.push_back(std::make_shared<ShownMarkers>(std::move(*shown)));
    }
  }
  return shelves;
}

void MarkerDesk::apply(std::span<const LedgerEntry> entries) {
  if (entries.empty()) return;
  std::map<std::shared_ptr<const ShownMarkers>, std::shared_ptr<const ShownMarkers>> known;
  const auto after = [&](const std::shared_ptr<const ShownMarkers>& shown) {
    const auto [found, is_new] = known.emplace(shown, shown);
    if (const auto changed = is_new ? std::make_shared<ShownMarkers>(*shown) : nullptr;
        changed && changed->apply(entries)) {
      found->second = changed;
    }
    return found->second;
  };
  for (const auto& [id, loan] : std::map(loans_)) {
    if (after(loan.shown) != loan.shown) set_loan(id, {loan.seat, after(loan.shown)});
  }
  Shelves shelves = shelves_;
  for (auto& [cell, shelf] : shelves) std::ranges::transform(shelf, shelf.begin(), after);
  publish(std::move(shelves));
}

void MarkerDesk::publish(Shelves shelves) {
  std::vector<std::shared_ptr<Seat>> seats;
  {
    const std::scoped_lock lock(reading_);
    std::swap(shelves_, shelves);
    for (const auto& [id, listener] : listeners_) seats.push_back(listener.lock());
  }
  for (const std::shared_ptr<Seat>& seat : seats) {
    if (!seat) continue;
    const auto before = shelves.find(seat->grant.scope.cell);
    const auto after = shelves_.find(seat->grant.scope.cell);
    if (before == shelves.end() || after == shelves_.end()) continue;  // Its first shelf is on its way.
    if (before->second != after->second) seat->tell(wire::MarkersChanged());
  }
}

}  // namespace diecast
