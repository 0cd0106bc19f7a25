#include "server/markers/ledger.h"

#include <fmt/core.h>
#include <soci/soci.h>

#include <bit>
#include <chrono>

#include "server/base/base64.h"
#include "server/base/call_error.h"

namespace diecast {
namespace {

static_assert(std::endian::native == std::endian::little, "keys are stored as they lie in memory");

std::string encode(std::span<const MarkerKey> keys) {
  return to_base64({reinterpret_cast<const char*>(keys.data()), keys.size_bytes()});
}

std::vector<MarkerKey> decode(const std::string& text) {
  const std::string bytes = from_base64(text);
  std::vector<MarkerKey> keys(bytes.size() / sizeof(MarkerKey));
  std::copy_n(bytes.data(), std::span(keys).size_bytes(), reinterpret_cast<char*>(keys.data()));
  return keys;
}

}  // namespace

int64_t marker_clock_ms() {
  using std::chrono::milliseconds;
  return duration_cast<milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::vector<LedgerEntry> MarkerLedger::catch_up(soci::session& sql) {
  long long serial = 0;
  long long kind = 0;
  long long colour = 0;
  long long decided = 0;
  std::string person;
  std::string name;
  std::string reason;
  std::string keys;
  soci::statement rows =
      (sql.prepare << "SELECT serial, kind, person, name, colour, reason, decided, markers FROM marker_decisions "
                      "WHERE layout = :layout AND serial > :serial ORDER BY serial",
       soci::into(serial), soci::into(kind), soci::into(person), soci::into(name), soci::into(colour),
       soci::into(reason), soci::into(decided), soci::into(keys), soci::use(layout_id_), soci::use(last_serial_));
  std::vector<LedgerEntry> entries;
  for (rows.execute(); rows.fetch();) {
    entries.push_back({{static_cast<MarkerDecision::Kind>(kind), person, name, static_cast<uint32_t>(colour), reason,
                        decided, serial},
                       decode(keys)});
  }
  for (const LedgerEntry& entry : entries) apply(entry);
  return entries;
}

void MarkerLedger::apply(const LedgerEntry& entry) {
  const std::scoped_lock lock(mutex_);
  last_serial_ = entry.decision.serial;
  Held& held = by_serial_[last_serial_] = {entry.decision, entry.keys.size()};
  auto& by_key = by_key_.at(entry.decision.about_waiver() ? 1 : 0);
  for (const MarkerKey key : entry.keys) {
    Held* const earlier = std::exchange(by_key[key], &held);
    if (earlier == nullptr || --earlier->key_count > 0) continue;
    spent_serials_.push_back(earlier->decision.serial);
    by_serial_.erase(spent_serials_.back());
  }
}

void MarkerLedger::append(soci::session& sql, std::span<const LedgerEntry> entries) {
  long long serial = std::max<long long>(last_serial_, marker_clock_ms());
  for (const auto& [decision, keys] : entries) {
    const auto& by_key = by_key_.at(decision.about_waiver() ? 1 : 0);
    const auto is_new = [&](MarkerKey key) { return !by_key.contains(key); };
    if (by_key.size() + keys.size() > kMaxKeys && by_key.size() + std::ranges::count_if(keys, is_new) > kMaxKeys) {
      throw CallError(CallError::kInvalid, fmt::format("A layout can remember at most {} markers.", kMaxKeys));
    }
    const std::array<long long, 4> numbers = {++serial, decision.kind, decision.colour, decision.unix_ms};
    const std::string text = encode(keys);
    sql << "INSERT INTO marker_decisions VALUES (:layout, :serial, :kind, :person, :name, :colour, :reason, :at, "
           ":keys)",
        soci::use(layout_id_), soci::use(numbers[0]), soci::use(numbers[1]), soci::use(decision.person),
        soci::use(decision.name), soci::use(numbers[2]), soci::use(decision.reason), soci::use(numbers[3]),
        soci::use(text);
  }
  for (const long long spent : std::exchange(spent_serials_, {})) {
    sql << "DELETE FROM marker_decisions WHERE layout = :layout AND serial = :serial", soci::use(layout_id_),
        soci::use(spent);
  }
}

std::optional<MarkerDecision> MarkerLedger::standing(MarkerKey key, bool about_waiver) const {
  const std::scoped_lock lock(mutex_);
  const auto& by_key = by_key_.at(about_waiver ? 1 : 0);
  const auto found = by_key.find(key);
  return found == by_key.end() ? std::nullopt : std::optional(found->second->decision);
}

std::vector<LedgerEntry> MarkerLedger::all_standing() const {
  std::vector<LedgerEntry> entries;
  boost::unordered_flat_map<const Held*, size_t> entry_of;
  for (const auto& [serial, held] : by_serial_) {
    entry_of[&held] = entries.size();
    entries.push_back({held.decision});
  }
  for (const auto& by_key : by_key_) {
    for (const auto& [key, held] : by_key) entries[entry_of.at(held)].keys.push_back(key);
  }
  return entries;
}

}  // namespace diecast
