#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace diecast {

namespace wire {
class Person;
}

/// How the person in one seat is known to others. Thread-safe.
class Nameplate {
public:
  static constexpr size_t kMaxCharacters = 40;

  /// Starts with a made-up name and the first choice of colour, which both follow from `Grant::person`.
  explicit Nameplate(std::string person_id);

  [[nodiscard]] wire::Person person() const;

  /// Blanks are trimmed and runs of them joined; an empty name brings back the made-up one. Throws `CallError` for one
  /// that is too long or holds control characters.
  void rename(std::string_view name);

  /// Takes the first of this person's choices that is not `taken`.
  void choose_colour(const std::vector<uint32_t>& taken);
  void set_colour(uint32_t colour);

private:
  const std::string id_;
  mutable std::mutex mutex_;
  std::string name_;
  uint32_t colour_ = 0;
};

}  // namespace diecast
