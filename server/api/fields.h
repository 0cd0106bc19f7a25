#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace diecast {

/// The named values of one request, from its query and its body, as UTF-8 text. Whatever is wrong with one throws
/// `HttpError` with its name.
class Fields {
public:
  /// Any other name is refused.
  explicit Fields(std::set<std::string> known) : known_(std::move(known)) {}

  /// Takes "a=1&b=2".
  void add_form(std::string_view form);
  /// Takes a form or a JSON object, whatever the request calls it: `curl -d` calls both a form. The items of a list are
  /// joined by commas.
  void add_body(std::string_view body);

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  /// Empty if absent.
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] std::string required(const std::string& name) const;
  [[nodiscard]] std::optional<bool> flag(const std::string& name) const;
  [[nodiscard]] std::optional<uint32_t> count(const std::string& name, uint32_t most) const;

private:
  void add(const std::string& name, std::string value);

  std::set<std::string> known_;
  std::map<std::string, std::string> values_;
};

}  // namespace diecast
