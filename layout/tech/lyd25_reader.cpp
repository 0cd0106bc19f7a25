// KLayout's 2.5D scripts. They are Ruby, of which this reads the assignments and the calls of `z` and `zz`.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <pugixml.hpp>

#include "layout/error.h"
#include "layout/io/scanner.h"
#include "layout/tech/ruby_values.h"
#include "layout/tech/stack_file.h"
#include "layout/text.h"

namespace diecast {
namespace {

using ruby::Statement;
using ruby::Token;
using ruby::Tokens;
using ruby::Value;

struct Argument {
  std::string_view key;  ///< Empty for one that goes by its place.
  Tokens tokens;
};

/// Of a call, with or without brackets. Throws `InputError` if something follows it, such as a condition.
std::vector<Argument> arguments_of(Tokens tokens) {
  if (!tokens.empty() && tokens[0].is("(")) {
    if (tokens.size() < 2 || !tokens.back().is(")")) throw InputError("it does not end with its closing bracket");
    tokens = tokens.subspan(1, tokens.size() - 2);
  }
  std::vector<Argument> arguments;
  while (!tokens.empty()) {
    size_t end = 0;
    for (int depth = 0; end < tokens.size() && (depth > 0 || !tokens[end].is(",")); ++end) {
      if (tokens[end].is("(") || tokens[end].is("[")) ++depth;
      if (tokens[end].is(")") || tokens[end].is("]")) --depth;
      if (depth < 0) throw InputError("something follows its closing bracket");
    }
    const Tokens one = tokens.first(end);
    if (end >= 2 && one[1].is(":")) {
      arguments.push_back({one[0].text, one.subspan(2)});
    } else if (end >= 3 && one[0].is(":") && one[2].is("=>")) {
      arguments.push_back({one[1].text, one.subspan(3)});
    } else {
      arguments.push_back({"", one});
    }
    tokens = tokens.subspan(std::min(end + 1, tokens.size()));
  }
  return arguments;
}

template <class Wanted>
Wanted as(const Value& value, std::string_view what) {
  if (const auto* wanted = std::get_if<Wanted>(&value)) return *wanted;
  throw InputError(fmt::format("{} is needed", what));
}

/// What the arguments of `z` or `zz` say.
struct Sheet {
  std::optional<LayerExpression> layers;
  std::string variable;  ///< That holds the layers.
  std::optional<double> start_um;
  std::optional<double> stop_um;
  std::optional<double> height_um;
  std::string name;
  std::optional<uint32_t> color;
  std::string fault;  ///< The first that keeps it from being drawn.
};

class ScriptReader {
public:
  void read(std::string_view script, uint32_t first_line) {
    for (const Statement& statement : ruby::statements_of(script, first_line)) {
      try {
        read(statement);
      } catch (const InputError& error) {
        draft_.note(statement.line, fmt::format("{} is skipped: {}", in_quotes(statement.text()), error.what()));
      }
    }
  }

  StackFile finish() && {
    if (skipped_depth_ > 0) draft_.note(skipped_line_, "its block has no end, so the rest of the file is skipped");
    StackFile file = std::move(draft_).finish();
    file.stack.nominal = nominal_;
    return file;
  }

private:
  void read(const Statement& statement) {
    constexpr auto kOpeners = std::to_array<std::string_view>(
        {"if", "unless", "while", "until", "for", "case", "begin", "def", "class", "module"});
    const Tokens tokens = statement.tokens;
    if (tokens.empty()) return read_remark(statement);
    const bool has_block = tokens.back().is("do") || tokens.back().is("{");
    const bool assigns = tokens.size() > 1 && tokens[0].kind == Token::Kind::kWord && tokens[1].text.ends_with('=') &&
                         tokens[1].kind == Token::Kind::kSign && !tokens[1].is("==");
    const bool opens = has_block || std::ranges::count(kOpeners, tokens[assigns && tokens.size() > 2 ? 2 : 0].text) > 0;
    if (tokens[0].is("end") || tokens[0].is("}")) return close_block();
    if (skipped_depth_ == 0 && has_block && tokens[0].is("zz")) {
      groups_.emplace_back();  // First, since its end comes whatever its arguments are.
      groups_.back() = sheet_of(statement, tokens.first(tokens.size() - 1));
    } else if (skipped_depth_ > 0 || opens) {
      if (assigns) assign(tokens[0].text, ruby::Unread{statement.line});
      if (!opens || skipped_depth_++ > 0) return;
      skipped_line_ = statement.line;
      throw InputError("scripts are not run, and so neither is its block");
    } else if (assigns) {
      read_assignment(statement);
    } else if (tokens[0].is("z")) {
      add(statement, sheet_of(statement, tokens));
    } else if (!tokens[0].is("deep") && !tokens[0].is("flat")) {  // Those two choose only how KLayout works.
      throw InputError("only assignments, z and zz are read");
    }
  }

  void close_block() {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
    } else if (!groups_.empty()) {
      groups_.pop_back();
    } else {
      throw InputError("it ends nothing");
    }
  }

  void assign(std::string_view name, Value value) {
    constexpr size_t kMostVariables = 2000;
    if (variables_.size() == kMostVariables && !variables_.contains(name)) {
      throw InputError(fmt::format("a script may have at most {} variables", kMostVariables));
    }
    variables_[name] = std::move(value);
  }

  void read_assignment(const Statement& statement) {
    const Tokens tokens = statement.tokens;
    try {
      Value value = ruby::value_of(tokens.subspan(2), variables_);
      if (!tokens[1].is("="))
        value = ruby::joined(ruby::value_of(tokens.first(1), variables_), tokens[1].text[0], value);
      assign(tokens[0].text, std::move(value));
    } catch (const InputError&) {
      assign(tokens[0].text, ruby::Unread{statement.line});
      throw;
    }
  }

  /// Each argument by itself, so that a sheet whose layers cannot be read still lifts those after it.
  Sheet sheet_of(const Statement& statement, Tokens call) {
    Sheet sheet;
    for (const Argument& argument : arguments_of(call.subspan(1))) {
      const std::string_view key = argument.key;
      const bool needed = key.empty() || key == "zstart" || key == "zstop" || key == "height";
      try {
        if (key != "like" && key != "frame") take(sheet, argument, ruby::value_of(argument.tokens, variables_));
      } catch (const InputError& error) {
        if (!needed) draft_.note(statement.line, fmt::format("{} is ignored: {}", in_quotes(key), error.what()));
        if (needed && sheet.fault.empty()) sheet.fault = error.what();
      }
    }
    return sheet;
  }

  static void take(Sheet& sheet, const Argument& argument, const Value& value) {
    const std::string_view key = argument.key;
    const auto number = [&value] { return as<ruby::Number>(value, "a number").value; };
    if (const auto* range = std::get_if<ruby::Range>(&value); range != nullptr && key.empty()) {
      sheet.start_um = range->first;
      sheet.stop_um = range->last;
    } else if (key.empty() && std::holds_alternative<ruby::Number>(value)) {
      (sheet.start_um ? sheet.stop_um : sheet.start_um) = number();
    } else if (key.empty()) {
      sheet.layers = as<LayerExpression>(value, "a layer");
      sheet.variable = argument.tokens.size() == 1 ? std::string(argument.tokens[0].text) : sheet.layers->text();
    } else if (key == "zstart" || key == "zstop" || key == "height") {
      (key == "zstart" ? sheet.start_um : key == "zstop" ? sheet.stop_um : sheet.height_um) = number();
    } else if (key == "name") {
      sheet.name = as<std::string>(value, "a string");
    } else if (key == "color" || key == "fill") {
      sheet.color = color_in(number());
    } else {
      throw InputError("there is no such option");
    }
  }

  static uint32_t color_in(double number) {
    if (number >= 0 && number <= UINT32_MAX) return static_cast<uint32_t>(number) & 0xffffff;
    throw InputError("a colour is such as 0xff8000");
  }

  void add(const Statement& statement, const Sheet& sheet) {
    const bool hangs = !sheet.start_um && sheet.stop_um && sheet.height_um;
    const double start_um = hangs ? *sheet.stop_um - *sheet.height_um : sheet.start_um.value_or(last_stop_um_);
    const double stop_um = sheet.stop_um.value_or(start_um + sheet.height_um.value_or(0));
    if (std::abs(stop_um) <= kMaxHeightUm) last_stop_um_ = stop_um;
    if (!sheet.fault.empty()) throw InputError(sheet.fault);
    if (!sheet.layers) throw InputError("it names no layer");

    const Sheet& group = groups_.empty() ? sheet : groups_.back();
    Slab slab{.name = sheet.name.empty() ? sheet.variable : sheet.name,
              .layers = *sheet.layers,
              .bottom_um = std::min(start_um, stop_um),
              .thickness_um = std::abs(stop_um - start_um),
              .color = sheet.color ? sheet.color : group.color};
    set_material(slab, named_like_metal(slab.name) || named_like_metal(group.name));
    if (!group.name.empty() && slab.name.find(group.name) == std::string::npos) {
      slab.name = fmt::format("{} ({})", group.name, slab.name);
    }
    if (TextScanner remark(statement.comment); remark.take(kLyd25Remark)) {
      const auto share = [&remark](float otherwise) { return remark.number<float>().value_or(otherwise); };
      if (remark.take("metalness")) slab.metalness = share(slab.metalness);
      if (remark.take("roughness")) slab.roughness = share(slab.roughness);
      slab.shown = !remark.take("hidden");
    }
    draft_.add(statement.line, std::move(slab));
  }

  /// What `write_lyd25` says of the whole stack.
  void read_remark(const Statement& statement) {
    TextScanner remark(statement.comment);
    if (!remark.take(kLyd25Remark)) return;
    if (remark.take("nominal")) nominal_ = true;
    if (!remark.take("substrate")) return;
    Substrate substrate;
    if (remark.take("top")) substrate.top_um = remark.number().value_or(0);
    if (remark.take("thickness")) substrate.thickness_um = remark.number().value_or(0);
    if (remark.take("color") && remark.take("0x")) {
      const std::string_view digits = remark.word().substr(0, 6);
      std::from_chars(digits.data(), digits.data() + digits.size(), substrate.color, 16);
    }
    substrate.shown = !remark.take("hidden");
    draft_.set_substrate(statement.line, substrate);
  }

  StackDraft draft_;
  ruby::Variables variables_;
  std::vector<Sheet> groups_;  ///< The open calls of `zz`.
  int skipped_depth_ = 0;      ///< Of the blocks that are being skipped.
  uint32_t skipped_line_ = 0;
  double last_stop_um_ = 0;
  bool nominal_ = false;
};

}  // namespace

StackFile parse_lyd25(std::string_view text) {
  ScriptReader reader;
  pugi::xml_document document;  // The reader's variables point into it.
  if (!TextScanner(text).take("<")) {
    reader.read(text, 1);
    return std::move(reader).finish();
  }
  const auto line_at = [text](ptrdiff_t offset) {
    return static_cast<uint32_t>(1 + std::ranges::count(text.substr(0, std::max<ptrdiff_t>(offset, 0)), '\n'));
  };
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed)
    throw InputError(fmt::format("line {}: the XML is broken: {}", line_at(parsed.offset), parsed.description()));
  const pugi::xml_node script = document.child("klayout-macro").child("text");
  if (script.empty()) throw InputError("this XML has no <klayout-macro> with a <text>, as a .lyd25 file does");
  const pugi::xml_node content = script.text().data();
  reader.read(content.value(), line_at(content.offset_debug()));
  if (const pugi::xml_node more = content.next_sibling(); !more.empty()) {
    throw InputError(fmt::format("line {}: the script is interrupted by XML", line_at(more.offset_debug())));
  }
  return std::move(reader).finish();
}

}  // namespace diecast
