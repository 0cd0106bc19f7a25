#include "layout/tech/lyt.h"

#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <iomanip>
#include <pugixml.hpp>
#include <sstream>

#include "layout/error.h"
#include "layout/text.h"

namespace diecast {
namespace {

bool is_quote(char c) {
  return c == '\'' || c == '"';
}

/// Cuts at each `separator` that is not between quotes, and trims the parts.
std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  char quote = 0;
  bool escaped = false;
  for (const char c : text) {
    if (c == separator && quote == 0) {
      parts.emplace_back();
      continue;
    }
    parts.back() += c;
    if (!escaped && is_quote(c) && (quote == 0 || quote == c)) quote = quote == 0 ? c : '\0';
    escaped = !escaped && c == '\\';
  }
  for (std::string& part : parts) boost::trim(part);
  return parts;
}

std::string unquoted(const std::string& text) {
  if (text.empty() || !is_quote(text[0])) return text;
  std::string plain;
  std::istringstream stream(text);
  stream >> std::quoted(plain, text[0]);
  return stream.peek() == std::char_traits<char>::eof() ? plain : text;
}

std::string with_quotes(const std::string& text) {
  std::ostringstream stream;
  stream << std::quoted(text, '\'');
  return stream.str();
}

bool is_symbol(const Connectivity& connectivity, const std::string& text) {
  return std::ranges::count(connectivity.symbols, text, &Connectivity::Symbol::name) != 0;
}

Connectivity connectivity_in(pugi::xml_node stack) {
  Connectivity connectivity;
  for (const pugi::xml_node node : stack.children()) {
    const std::string kind = boost::to_lower_copy(std::string(node.name()));
    const std::string_view text = node.child_value();
    if (text.empty()) continue;
    if (kind == "connection") {
      std::vector<std::string> parts = split(text, ',');
      if (parts.size() == 2) parts.emplace(parts.begin() + 1);
      if (parts.size() != 3) {
        throw InputError(fmt::format("connection {} should be lower,via,upper", in_quotes(text)));
      }
      connectivity.connections.push_back({parts[0], parts[1], parts[2]});
    } else if (kind == "symbols" || kind == "symbol") {
      const std::vector<std::string> parts = split(text, '=');
      if (parts.size() != 2) throw InputError(fmt::format("symbol {} should be name='layers'", in_quotes(text)));
      connectivity.symbols.push_back({unquoted(parts[0]), unquoted(parts[1])});
    }
  }
  for (Connectivity::Connection& connection : connectivity.connections) {
    for (std::string* part : {&connection.lower, &connection.via, &connection.upper}) {
      if (is_quote((*part)[0]) && is_symbol(connectivity, unquoted(*part))) *part = unquoted(*part);
    }
  }
  return connectivity;
}

/// KLayout 0.28 and later keep several stacks, of which the one without a name is the default.
void choose_stack(pugi::xml_node parent, Lyt& lyt) {
  lyt.connectivity = connectivity_in(parent);
  if (!lyt.connectivity.empty()) return;
  std::vector<pugi::xml_node> stacks;
  for (const pugi::xml_node stack : parent.children("stack")) {
    if (stack.child("connection")) stacks.push_back(stack);
  }
  if (stacks.empty()) return;
  const auto unnamed =
      std::ranges::find_if(stacks, [](pugi::xml_node stack) { return *stack.child_value("name") == 0; });
  const pugi::xml_node chosen = unnamed == stacks.end() ? stacks.front() : *unnamed;
  lyt.connectivity = connectivity_in(chosen);
  if (stacks.size() == 1) return;
  lyt.warnings.push_back(
      fmt::format("of its {} connectivity stacks, {} is used", stacks.size(),
                  unnamed == stacks.end() ? in_quotes(chosen.child_value("name")) : "the default one"));
}

}  // namespace

Lyt parse_lyt(std::string_view bytes) {
  if (bytes.size() > kMostLytBytes) {
    throw InputError(fmt::format("larger than {} MB, the limit for a .lyt", kMostLytBytes >> 20U));
  }
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_trim_pcdata);
  if (result.status == pugi::status_no_document_element)
    throw InputError("holds no XML, so it is not a KLayout .lyt file");
  if (!result) {
    const std::string reason = boost::to_lower_copy(std::string(result.description()));
    if (result.encoding != pugi::encoding_utf8) throw InputError("broken XML: " + reason);
    const auto line = 1 + std::ranges::count(bytes.substr(0, result.offset), '\n');
    throw InputError(fmt::format("line {}: broken XML: {}", line, reason));
  }
  const pugi::xml_node root = document.document_element();
  if (root.name() != std::string_view("technology")) {
    throw InputError(fmt::format("begins with {}, so it is not a KLayout .lyt file", in_quotes(root.name())));
  }

  Lyt lyt{displayable(root.child_value("name"))};
  choose_stack(root.child("connectivity"), lyt);
  if (lyt.connectivity.empty()) {
    throw InputError(
        "has no connectivity; add it in KLayout under Tools > Manage Technologies > Connectivity, or list the layers "
        "in "
        "the page's stack editor");
  }
  conductors_of(lyt.connectivity);
  return lyt;
}

Connectivity in_klayouts_terms(Connectivity connectivity, const Layout& layout) {
  const auto leaf = [&layout](const DrawnLayer& source) {
    LayerExpression same{{{.source = source}}};
    if (!source.name.empty() || source.datatype) return same;
    LayerExpression all;
    for (const LayerIndex index : same.layers_in(layout)) {
      all = LayerExpression::combine(std::move(all), LayerExpression::Operation::kOr,
                                     LayerExpression::of(source.layer, layout.layers[index].datatype));
    }
    return all.terms.empty() ? LayerExpression::of(source.layer) : all;
  };
  const auto respell = [&](std::string& text) {
    if (text.find_first_of("&|*") == std::string::npos || is_symbol(connectivity, text)) return;
    try {
      text = parse_layer_expression(text).fold<LayerExpression>(leaf, LayerExpression::combine).text();
    } catch (const InputError&) {
      // A symbol that is not in use may be unfinished, and is kept as it was typed.
    }
  };
  for (Connectivity::Symbol& symbol : connectivity.symbols) respell(symbol.expression);
  for (Connectivity::Connection& connection : connectivity.connections) {
    for (std::string* part : {&connection.lower, &connection.via, &connection.upper}) respell(*part);
  }
  return connectivity;
}

std::string write_lyt(const Connectivity& connectivity, std::string_view name) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("technology");
  root.append_child("name").text() = displayable(name).c_str();
  // KLayout knows <stack> only since 0.28, and still reads a file without one.
  pugi::xml_node parent = root.append_child("connectivity");
  const auto word = [](const std::string& text) {
    const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_'; };
    const auto follows = [&](unsigned char c) { return is_letter(c) || std::isdigit(c) != 0; };
    return !text.empty() && is_letter(text[0]) && std::ranges::all_of(text, follows) ? text : with_quotes(text);
  };
  const auto part = [&](const std::string& text) { return is_symbol(connectivity, text) ? word(text) : text; };
  for (const auto& [lower, via, upper] : connectivity.connections) {
    parent.append_child("connection").text() = fmt::format("{},{},{}", part(lower), part(via), part(upper)).c_str();
  }
  for (const auto& [symbol, expression] : connectivity.symbols) {
    parent.append_child("symbols").text() = fmt::format("{}={}", word(symbol), with_quotes(expression)).c_str();
  }
  std::ostringstream text;
  document.save(text, " ");
  return text.str();
}

}  // namespace diecast
