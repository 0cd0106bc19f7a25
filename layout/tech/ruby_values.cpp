#include "layout/tech/ruby_values.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "layout/error.h"
#include "layout/io/scanner.h"
#include "layout/text.h"

namespace diecast::ruby {
namespace {

/// The loosest first.
constexpr auto kSignsByRank = std::to_array<std::string_view>({"|^", "&", "+-", "*/"});

Number number_in(std::string_view token) {
  std::string digits(token);
  std::erase(digits, '_');
  if (digits.starts_with("0x") || digits.starts_with("0X")) {
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(digits.data() + 2, digits.data() + digits.size(), value, 16);
    if (error == std::errc() && *end == '\0') return {static_cast<double>(value), true};
  } else if (const std::optional<double> value = sole_number(digits)) {
    return {*value, digits.find_first_of(".eE") == std::string::npos};
  }
  throw InputError(fmt::format("{} is not a number", in_quotes(token)));
}

std::string string_in(std::string_view token) {
  std::string text;
  for (size_t at = 1; at + 1 < token.size(); ++at) {
    if (token[at] == '\\' && (token[at + 1] == '\\' || token[at + 1] == token[0])) ++at;
    text += token[at];
  }
  return text;
}

double number_of(const Value& value) {
  if (const auto* number = std::get_if<Number>(&value)) return number->value;
  throw InputError("a number is needed");
}

uint32_t layer_number_of(const Value& value) {
  const double number = number_of(value);
  if (number >= 0 && number <= UINT32_MAX && number == std::floor(number)) return static_cast<uint32_t>(number);
  throw InputError(fmt::format("{} is no layer or datatype number", number));
}

// NOLINTBEGIN(misc-no-recursion): `operand` bounds the depth.
class Evaluator {
public:
  Evaluator(Tokens tokens, const Variables& variables) : rest_(tokens), variables_(variables) {}

  Value whole() {
    Value value = range();
    if (!rest_.empty()) fail();
    return value;
  }

private:
  [[noreturn]] void fail() const {
    throw InputError(rest_.empty() ? "it ends too soon"
                                   : fmt::format("{} is not understood", in_quotes(rest_[0].text)));
  }

  Token next() {
    if (rest_.empty()) fail();
    const Token token = rest_[0];
    rest_ = rest_.subspan(1);
    return token;
  }

  bool take(std::string_view sign) {
    if (rest_.empty() || !rest_[0].is(sign)) return false;
    next();
    return true;
  }

  void expect(std::string_view sign) {
    if (!take(sign)) fail();
  }

  Value range() {
    Value first = chain(0);
    if (!take("..") && !take("...")) return first;
    return Range{number_of(first), number_of(chain(0))};
  }

  Value chain(size_t rank) {
    if (rank == kSignsByRank.size()) return operand();
    Value value = chain(rank + 1);
    while (!rest_.empty() && rest_[0].text.size() == 1 && kSignsByRank[rank].find(rest_[0].text) != std::string::npos) {
      const char sign = next().text[0];
      value = joined(std::move(value), sign, chain(rank + 1));
    }
    return value;
  }

  Value operand() {
    constexpr int kMostNested = 64;
    if (++depth_ > kMostNested) throw InputError(fmt::format("it nests more than {} deep", kMostNested));
    Value value = take("-") ? joined(Number{0, true}, '-', operand()) : primary();
    while (take(".")) value = method(std::move(value));
    --depth_;
    return value;
  }

  Value primary() {
    if (take("(")) return bracketed();
    if (take("input") || take("polygons")) return input();
    if (rest_.empty() || rest_[0].kind == Token::Kind::kSign) fail();
    const Token token = next();
    if (token.kind == Token::Kind::kNumber) return number_in(token.text);
    if (token.kind == Token::Kind::kString) return string_in(token.text);
    const auto variable = variables_.find(token.text);
    if (variable == variables_.end()) throw InputError(fmt::format("{} is not known", in_quotes(token.text)));
    if (const auto* unread = std::get_if<Unread>(&variable->second)) {
      throw InputError(fmt::format("it needs {} from line {}", in_quotes(token.text), unread->line));
    }
    return variable->second;
  }

  Value bracketed() {
    Value value = range();
    expect(")");
    return value;
  }

  Value input() {
    expect("(");
    const Value first = range();
    if (const auto* text = std::get_if<std::string>(&first)) {
      expect(")");
      // In a string, KLayout takes "1-10/0" for a range of layers.
      if (text->find_first_of(",;") == std::string::npos && TextScanner(*text).number().has_value()) {
        if (LayerExpression layer = parse_layer_expression(*text); layer.terms.size() == 1) return layer;
      } else if (!text->empty() && text->find_first_of(",;()*\"") == std::string::npos && displayable(*text) == *text) {
        return LayerExpression{{{.source = {.name = *text}}}};
      }
      throw InputError(fmt::format("{} is not one layer", in_quotes(*text)));
    }
    const uint32_t datatype = take(",") ? layer_number_of(range()) : 0;
    expect(")");
    return LayerExpression::of(layer_number_of(first), datatype);
  }

  Value method(Value value) {
    static const std::map<std::string_view, double> kUnits = {{"nm", 1e-3}, {"um", 1}, {"micron", 1}, {"mm", 1e3}};
    static const std::map<std::string_view, char> kBooleans = {
        {"and", '&'}, {"or", '|'}, {"join", '|'}, {"not", '-'}, {"xor", '^'}};
    const std::string_view name = next().text;
    if (kUnits.contains(name)) return Number{number_of(value) * kUnits.at(name)};
    if (kBooleans.contains(name) && take("(")) return joined(std::move(value), kBooleans.at(name), bracketed());
    if (name == "merged" || name == "dup" || name == "polygons") return value;  // They cover the same.
    throw InputError(fmt::format("{} is not understood", in_quotes(name)));
  }

  Tokens rest_;
  const Variables& variables_;
  int depth_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Value joined(Value first, char sign, const Value& second) {
  using enum LayerExpression::Operation;
  auto* const layers = std::get_if<LayerExpression>(&first);
  const auto* const others = std::get_if<LayerExpression>(&second);
  if (layers != nullptr && others != nullptr && sign != '*' && sign != '/') {
    const auto operation = sign == '&' ? kAnd : sign == '-' ? kNot : sign == '^' ? kXor : kOr;
    return LayerExpression::combine(std::move(*layers), operation, *others);
  }
  const auto* const a = std::get_if<Number>(&first);
  const auto* const b = std::get_if<Number>(&second);
  if (a != nullptr && b != nullptr) {
    const bool whole = a->whole && b->whole;
    if (sign == '+') return Number{a->value + b->value, whole};
    if (sign == '-') return Number{a->value - b->value, whole};
    if (sign == '*') return Number{a->value * b->value, whole};
    if (sign == '/' && b->value != 0) {
      return Number{whole ? std::floor(a->value / b->value) : a->value / b->value, whole};
    }
  }
  throw InputError(fmt::format("\"{}\" cannot join these", sign));
}

Value value_of(Tokens tokens, const Variables& variables) {
  return Evaluator(tokens, variables).whole();
}

}  // namespace diecast::ruby
