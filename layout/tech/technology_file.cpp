#include "layout/tech/technology_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cstring>

#include "layout/error.h"
#include "layout/io/scanner.h"
#include "layout/io/sniff.h"
#include "layout/io/text_source.h"
#include "layout/tech/lyt.h"
#include "layout/text.h"

namespace diecast {
namespace {

constexpr std::string_view kFormats = "a KLayout .lyt or .lyd25 file, or a GDS3D process file";

std::string text_in(std::string_view bytes) {
  if (bytes.size() > kMostLytBytes || bytes.starts_with(kGzipMagic)) {
    throw InputError(fmt::format("this is compressed or over {} MiB, and so not {}", kMostLytBytes >> 20, kFormats));
  }
  const auto read_at = [bytes](uint64_t offset, std::span<uint8_t> into) {
    std::memcpy(into.data(), bytes.data() + offset, into.size());
  };
  std::string text;
  TextSource(read_at, bytes.size(), kMostLytBytes).append_to(text, std::string::npos);
  if (TextScanner(text).at_end()) throw InputError("the file is empty");
  return text;
}

StackFile stack_in(std::string_view text) {
  const bool is_xml = TextScanner(text).take("<");
  const bool is_gds3d = !is_xml && boost::icontains(text, "LayerStart");
  const bool is_script = text.find(is_xml ? "<klayout-macro" : "input(") != std::string::npos;
  if (!is_gds3d && !is_script) throw InputError(fmt::format("this is not {}", kFormats));
  if (const size_t at = text.find('\0'); at != std::string::npos) {
    throw InputError(fmt::format("line {} holds a NUL byte", 1 + std::ranges::count(text.substr(0, at), '\n')));
  }
  if (text.size() > kMaxStackFileBytes) {
    throw InputError(fmt::format("a stack file holds at most {} KiB", kMaxStackFileBytes >> 10));
  }
  StackFile file = is_gds3d ? parse_gds3d(text) : parse_lyd25(text);
  if (!file.stack.slabs.empty()) return file;
  constexpr size_t kMostQuoted = 3;
  std::string message = "it gives no layer a height and a thickness";
  for (size_t index = 0; index < std::min(kMostQuoted, file.problems.size()); ++index) {
    message += "; " + file.problems[index].sentence();
  }
  throw InputError(message);
}

}  // namespace

bool TechnologyFile::suits(const Layout& layout) const {
  const auto drawn = [&layout](const LayerExpression& layers) { return !layers.added_layers_in(layout).empty(); };
  return is_stack() ? std::ranges::any_of(stack.slabs, drawn, &Slab::layers)
                    : std::ranges::any_of(conductors_of(connectivity), drawn, &Conductor::expression);
}

void TechnologyFile::apply_to(Technology& technology) const {
  if (is_stack()) {
    technology.stack = stack;
    technology.stack_origin = name;
  }
  if (!is_stack() || (technology.connectivity.empty() && !connectivity.empty())) {
    technology.connectivity = connectivity;
    technology.connectivity_origin = name;
  }
}

TechnologyFile parse_technology_file(std::string_view bytes, std::string_view name) {
  TechnologyFile file{.name = displayable(name)};
  try {
    const std::string text = text_in(bytes);
    if (TextScanner(text).take("<") && text.find("<technology") != std::string::npos) {
      Lyt lyt = parse_lyt(bytes);
      file.connectivity = std::move(lyt.connectivity);
      for (std::string& warning : lyt.warnings) file.problems.push_back({.text = std::move(warning)});
    } else {
      StackFile found = stack_in(text);
      file = {file.name, std::move(found.stack), std::move(found.connectivity), std::move(found.problems)};
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.name, error.what()));
  }
  for (TechnologyProblem& problem : file.problems) problem.file = file.name;
  return file;
}

}  // namespace diecast
