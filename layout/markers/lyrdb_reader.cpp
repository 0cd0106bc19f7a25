// A million markers are 300 MB of XML, too much for one tree or one thread. So the text is cut after items: the runs of
// items are parsed apart, and what comes before and after them, the frame, is parsed last as a document of its own.

#include "layout/markers/lyrdb_reader.h"

#include <fmt/core.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <memory>
#include <pugixml.hpp>

#include "layout/error.h"
#include "layout/io/first_error.h"
#include "layout/io/scanner.h"
#include "layout/markers/lyrdb_values.h"
#include "layout/markers/marker_limits.h"
#include "layout/markers/marker_names.h"
#include "layout/text.h"

namespace diecast {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kPartBytes = 256 << 10;
constexpr size_t kMaxUncutBytes = 128 << 20;

/// An error at an offset of the text at hand, whose line in the file is not known yet.
struct Fault {
  ptrdiff_t offset = 0;
  std::string cause;
};

template <class Action>
auto blaming(pugi::xml_node node, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw Fault{node.offset_debug(), error.what()};
  }
}

uint64_t count_lines(std::string_view text) {
  uint64_t count = 0;
  for (size_t at = text.find('\n'); at != kNowhere; at = text.find('\n', at + 1)) ++count;
  return count;
}

/// The end of the first or last "</item>" that is in neither a comment nor CDATA.
size_t find_cut(std::string_view text, bool first) {
  constexpr std::string_view kEndTag = "</item>";
  size_t cut = kNowhere;
  for (size_t start = 0; start < text.size();) {
    const size_t mark = std::min(text.find('!', start), text.size());
    const std::string_view plain = text.substr(start, mark - start);
    const size_t found = first ? plain.find(kEndTag) : plain.rfind(kEndTag);
    if (found != kNowhere) cut = start + found + kEndTag.size();
    if (first && found != kNowhere) break;
    const std::string_view opening = text.substr(std::max<size_t>(mark, 1) - 1);
    if (opening.starts_with("<!--")) {
      start = text.find("-->", mark + 3);
    } else {
      start = opening.starts_with("<![CDATA[") ? text.find("]]>", mark) : mark + 1;
    }
  }
  return cut;
}

void parse_xml(pugi::xml_document& document, std::string_view text, pugi::xml_encoding encoding, unsigned options) {
  options |= pugi::parse_cdata | pugi::parse_escapes | pugi::parse_trim_pcdata | pugi::parse_embed_pcdata;
  const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size(), options, encoding);
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (result) return;
  const bool at_end = TextScanner(text.substr(std::min<size_t>(result.offset + 1, text.size()))).at_end();
  throw Fault{result.offset,
              fmt::format("{} ({})", at_end ? "the file is cut short" : "the XML is malformed", result.description())};
}

/// The names that items give, in order of first use.
class UsedNames {
public:
  uint32_t index_of(std::string_view name) {
    if (last_ < names.size() && names[last_] == name) return last_;
    const auto [entry, added] = indices_.emplace(name, names.size());
    if (added) names.emplace_back(checked_marker_name(name));
    if (names.size() > kMaxMarkerCells) throw InputError("the items name too many rules or cells");
    return last_ = entry->second;
  }

  std::vector<std::string> names;

private:
  std::unordered_map<std::string, uint32_t> indices_;
  uint32_t last_ = 0;
};

/// Markers whose rules and cells are still indices of `UsedNames`.
struct Items {
  MarkerSet set;
  UsedNames rules;
  UsedNames cells;

  void read(pugi::xml_node parent) {
    for (const pugi::xml_node item : parent.children("item")) {
      set.add_marker(kNone, kNone);
      for (const pugi::xml_node field : item.children()) blaming(field, [&] { read_field(field); });
      if (set.markers.back().rule == kNone) throw Fault{item.offset_debug(), "this item has no <category>"};
      if (set.markers.back().cell == kNone) set.markers.back().cell = cells.index_of("");
    }
  }

  void read_field(pugi::xml_node field) {
    const std::string_view name = field.name();
    const std::string_view text = field.child_value();
    Marker& marker = set.markers.back();
    if (name == "values") {
      for (const pugi::xml_node value : field.children("value")) {
        if (*value.child_value() != 0) blaming(value, [&] { add_lyrdb_value(set, value.child_value()); });
      }
    } else if (name == "category") {
      marker.rule = rules.index_of(text);
    } else if (name == "cell") {
      marker.cell = cells.index_of(text);
    } else if (name == "visited") {
      marker.visited = text != "false" && (text == "1" || boost::iequals(text, "true"));
    } else if (name == "multiplicity") {
      marker.multiplicity = sole_number<uint32_t>(text).value_or(1);
    } else if (name == "comment" && !text.empty()) {
      marker.comment = set.add_text(text);
    } else if (name == "tags") {
      set_lyrdb_tags(set, text);
    }
  }

  void append(const Items& more) {
    const auto translate = [](const UsedNames& from, UsedNames& to) {
      std::vector<uint32_t> indices;
      indices.reserve(from.names.size());
      for (const std::string& name : from.names) indices.push_back(to.index_of(name));
      return indices;
    };
    const std::vector<uint32_t> rule_of = translate(more.rules, rules);
    const std::vector<uint32_t> cell_of = translate(more.cells, cells);
    for (const Marker& marker : more.set.markers) {
      set.add_copy(more.set, marker, rule_of[marker.rule], cell_of[marker.cell]);
    }
    check_marker_counts(set);
  }
};

/// Reads what a file declares, and gives the items' names their meaning.
class Declarations {
public:
  Declarations(MarkerSet& set, pugi::xml_node root) : set_(set), names_(set) {
    set.description = root.child_value("description");
    set.generator = root.child_value("generator");
    set.original_file = root.child_value("original-file");
    set.top_cell = root.child_value("top-cell");
    read_rules(root, kNone);
    std::vector<std::pair<uint32_t, pugi::xml_node>> declared;
    for (const pugi::xml_node cell : root.child("cells").children("cell")) {
      blaming(cell,
              [&] { declared.emplace_back(names_.cell(cell.child_value("name"), cell.child_value("variant")), cell); });
      set.cells[declared.back().first].layout_name = cell.child_value("layout-name");
    }
    for (MarkerCell& cell : set.cells) split_fused_variant(cell);
    for (const auto& [cell, node] : declared) read_references(cell, node);
  }

  /// Converters write a rule's name as it is, where KLayout would quote it.
  uint32_t rule_at(const std::string& path) {
    const std::vector<std::string> steps = split_rule_path(path);
    uint32_t rule = kNone;
    for (const std::string& step : steps) {
      if ((rule = names_.find_rule(rule, step)) == kNone) break;
    }
    if (rule == kNone) rule = names_.find_rule(kNone, path);
    if (rule != kNone) return rule;
    warn_undeclared(undeclared_rule_, "rule", path);
    for (const std::string& step : steps) rule = names_.rule(rule, step);
    return rule;
  }

  uint32_t cell_named(const std::string& full_name) {
    if (const uint32_t cell = names_.find_cell(full_name); cell != kNone) return cell;
    if (full_name.empty() || full_name == set_.top_cell) return names_.cell(set_.top_cell);
    warn_undeclared(undeclared_cell_, "cell", full_name);
    const size_t colon = full_name.rfind(':');
    return names_.cell(full_name.substr(0, colon), colon == kNowhere ? "" : full_name.substr(colon + 1));
  }

private:
  void read_rules(pugi::xml_node group, uint32_t parent) {
    for (const pugi::xml_node node : group.child("categories").children("category")) {
      const uint32_t rule = blaming(node, [&] { return names_.rule(parent, node.child_value("name")); });
      if (set_.rules[rule].description.empty()) set_.rules[rule].description = node.child_value("description");
      read_rules(node, rule);
    }
  }

  /// `write_lyrdb` spells a variant so where the cell is also there without one.
  void split_fused_variant(MarkerCell& cell) const {
    const size_t colon = cell.name.rfind(':');
    if (!cell.variant.empty() || colon == kNowhere || colon + 1 == cell.name.size()) return;
    if (names_.find_cell(cell.name.substr(0, colon)) == kNone) return;
    cell.variant = cell.name.substr(colon + 1);
    cell.name.resize(colon);
  }

  void read_references(uint32_t cell, pugi::xml_node node) {
    for (const pugi::xml_node ref : node.child("references").children("ref")) {
      blaming(ref, [&] {
        MarkerReference reference = parse_lyrdb_transform(ref.child_value("trans"));
        reference.parent = cell_named(ref.child_value("parent"));
        set_.cells[cell].references.push_back(reference);
      });
    }
  }

  void warn_undeclared(bool& warned, std::string_view what, std::string_view name) {
    if (std::exchange(warned, true)) return;
    set_.warnings.push_back(fmt::format("the file uses a {} that it does not declare: {}", what, in_quotes(name)));
  }

  MarkerSet& set_;
  MarkerNames names_;
  bool undeclared_rule_ = false;
  bool undeclared_cell_ = false;
};

/// One run of items.
struct Part {
  std::string text;
  uint64_t lines = 0;
  Items items;
  std::optional<Fault> fault;
};

class LyrdbReader {
public:
  LyrdbReader(std::string start, TextSource& source, uint64_t max_bytes)
      : source_(source), max_bytes_(max_bytes), uncut_(std::move(start)) {
    const std::string_view declaration = std::string_view(uncut_).substr(0, uncut_.find('>'));
    for (const char* name : {"8859-1", "latin1", "windows-1252"}) {
      if (!source.converted() && boost::icontains(declaration, name)) encoding_ = pugi::encoding_latin1;
    }
  }

  MarkerSet read() {
    std::string frame = cut(true);
    const size_t head_bytes = frame.size();
    const uint64_t head_lines = lines_ = count_lines(frame);
    if (head_bytes > 0) read_parts();
    frame += uncut_;
    try {
      read_frame(frame);
    } catch (const Fault& fault) {
      fail(frame, std::cmp_less(fault.offset, head_bytes) ? 0 : lines_ - head_lines, fault);
    }
    return std::move(items_.set);
  }

private:
  [[noreturn]] static void fail(std::string_view text, uint64_t lines_before, const Fault& fault) {
    const uint64_t line = lines_before + count_lines(text.substr(0, fault.offset)) + 1;
    throw InputError(fmt::format("line {}: {}", line, fault.cause));
  }

  /// Takes the text up to the end of an item. Empty if no item is left.
  std::string cut(bool first) {
    size_t end = find_cut(uncut_, first);
    while (end == kNowhere) {
      if (uncut_.size() > kMaxUncutBytes) {
        throw InputError(fmt::format("over {} MiB of XML pass without an item ending", kMaxUncutBytes >> 20));
      }
      if (uncut_.size() > max_bytes_) refuse_markers_past(max_bytes_);
      if (!source_.append_to(uncut_, std::max(kPartBytes, uncut_.size()))) return {};
      end = find_cut(uncut_, first);
    }
    std::string taken = std::exchange(uncut_, uncut_.substr(end));
    taken.resize(end);
    uncut_.reserve(kPartBytes * 2);
    return taken;
  }

  void read_parts() {
    using Held = std::shared_ptr<Part>;
    FirstError error;
    const auto take = [&](tbb::flow_control& flow) {
      Held part = error.happened() ? nullptr : std::make_shared<Part>(cut(false));
      if (!part || part->text.empty()) flow.stop();
      return part;
    };
    const auto parse = [&](Held part) {
      if (!part) return part;
      try {
        pugi::xml_document document;
        parse_xml(document, part->text, encoding_, pugi::parse_fragment);
        part->items.read(document.root());
        part->lines = count_lines(part->text);
      } catch (const Fault& fault) {
        part->fault = fault;
      }
      return part;
    };
    const auto join = [&](const Held& part) {
      if (!part || error.happened()) return;
      if (part->fault) fail(part->text, lines_, *part->fault);
      items_.append(part->items);
      check_marker_memory(items_.set, max_bytes_);
      lines_ += part->lines;
    };
    tbb::parallel_pipeline(size_t{2} * tbb::this_task_arena::max_concurrency(),
                           tbb::make_filter<void, Held>(tbb::filter_mode::serial_in_order, error.guarding(take)) &
                               tbb::make_filter<Held, Held>(tbb::filter_mode::parallel, error.guarding(parse)) &
                               tbb::make_filter<Held, void>(tbb::filter_mode::serial_in_order, error.guarding(join)));
    error.rethrow();
  }

  void read_frame(std::string_view frame) {
    pugi::xml_document document;
    parse_xml(document, frame, encoding_, 0);
    const pugi::xml_node root = document.document_element();
    if (std::string_view(root.name()) != "report-database") {
      throw Fault{root.offset_debug(),
                  fmt::format("this is XML about {}, not a KLayout <report-database>", in_quotes(root.name()))};
    }
    std::vector<Marker>& markers = items_.set.markers;
    const ptrdiff_t in_parts = std::ssize(markers);
    for (const pugi::xml_node items : root.children("items")) items_.read(items);
    std::ranges::rotate(markers, markers.begin() + in_parts);  // The frame holds the file's first item.

    Declarations declarations(items_.set, root);
    std::vector<uint32_t> rule_of;
    std::vector<uint32_t> cell_of;
    for (const std::string& path : items_.rules.names) rule_of.push_back(declarations.rule_at(path));
    for (const std::string& name : items_.cells.names) cell_of.push_back(declarations.cell_named(name));
    for (Marker& marker : markers) {
      marker.rule = rule_of[marker.rule];
      marker.cell = cell_of[marker.cell];
    }
    check_marker_counts(items_.set);
  }

  TextSource& source_;
  const uint64_t max_bytes_;
  std::string uncut_;
  pugi::xml_encoding encoding_ = pugi::encoding_utf8;
  uint64_t lines_ = 0;  ///< That have been joined.
  Items items_;
};

}  // namespace

MarkerSet read_lyrdb(std::string start, TextSource& source, uint64_t max_bytes) {
  return LyrdbReader(std::move(start), source, max_bytes).read();
}

}  // namespace diecast
