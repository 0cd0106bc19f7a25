#include "server/api/fields.h"

#include <fmt/ranges.h>

#include <boost/locale/utf.hpp>
#include <boost/url/pct_string_view.hpp>
#include <nlohmann/json.hpp>
#include <ranges>

#include "layout/text.h"
#include "server/base/arguments.h"
#include "server/net/http.h"

namespace diecast {
namespace {

std::string unescaped(std::string_view text) {
  const auto escaped = boost::urls::make_pct_string_view(text);
  if (!escaped) throw HttpError(400, "A % in a form must be written as %25, as curl --data-urlencode does.");
  boost::urls::encoding_opts form;
  form.space_as_plus = true;
  return escaped->decode(form);
}

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (const char* at = text.begin(); at != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) return false;
  }
  return true;
}

std::string text_of(const std::string& name, const nlohmann::json& value) {
  if (value.is_structured())
    throw HttpError(400, displayable(name) + " takes a text, a number, true, false or a list of those.");
  if (value.is_null()) return "";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

void Fields::add_form(std::string_view form) {
  for (const auto part : std::views::split(form, '&')) {
    const std::string_view pair(part.begin(), part.end());
    if (pair.empty()) continue;
    const size_t sign = std::min(pair.find('='), pair.size());
    add(unescaped(pair.substr(0, sign)), unescaped(pair.substr(std::min(sign + 1, pair.size()))));
  }
}

void Fields::add_body(std::string_view body) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  constexpr std::string_view kBlanks = " \t\r\n";
  if (body.starts_with("\xff\xfe") || body.starts_with("\xfe\xff")) {
    throw HttpError(400, "The body is in UTF-16. Send it in UTF-8.");
  }
  if (body.starts_with(kByteOrderMark)) body.remove_prefix(kByteOrderMark.size());
  body = body.substr(0, body.find_last_not_of(kBlanks) + 1);
  if (body.empty()) return;
  body.remove_prefix(body.find_first_not_of(kBlanks));
  if (body.starts_with('[')) throw HttpError(400, "The body must be one JSON object, not a list.");
  if (!body.starts_with('{')) return add_form(body);

  nlohmann::json object;
  try {
    object = nlohmann::json::parse(body);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view why = error.what();  // It starts with the exception's id.
    throw HttpError(400, fmt::format("The body is not valid JSON: {}.", displayable(why.substr(why.find(' ') + 1))));
  }
  for (const auto& [name, value] : object.items()) {
    if (value.is_array()) {
      std::vector<std::string> items;
      for (const nlohmann::json& item : value) items.push_back(text_of(name, item));
      add(name, fmt::format("{}", fmt::join(items, ",")));
    } else {
      add(name, text_of(name, value));
    }
  }
}

std::string Fields::text(const std::string& name) const {
  return has(name) ? values_.at(name) : "";
}

std::string Fields::required(const std::string& name) const {
  if (!has(name)) throw HttpError(400, fmt::format("This request needs {}.", in_quotes(name)));
  return text(name);
}

std::optional<bool> Fields::flag(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const std::string word = lower_case(text(name));
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  throw HttpError(400, fmt::format("{} takes true or false, not {}.", name, in_quotes(text(name))));
}

std::optional<uint32_t> Fields::count(const std::string& name, uint32_t most) const {
  if (!has(name)) return std::nullopt;
  const std::optional<uint32_t> number = parse_number<uint32_t>(text(name));
  if (number && *number <= most) return number;
  throw HttpError(400, fmt::format("{} takes a whole number from 0 to {}, not {}.", name, most, in_quotes(text(name))));
}

void Fields::add(const std::string& name, std::string value) {
  if (!known_.contains(name)) {
    throw HttpError(400, fmt::format("This request takes no {}, only {}.", in_quotes(name), fmt::join(known_, ", ")));
  }
  // An unset variable of a script must not pass for a default, which may share more than was meant.
  if (value.empty()) throw HttpError(400, name + " is empty. Give it a value, or leave it out.");
  if (!is_utf8(value)) throw HttpError(400, name + " is not in UTF-8.");
  if (!values_.emplace(name, std::move(value)).second) throw HttpError(400, name + " is given twice.");
}

}  // namespace diecast
