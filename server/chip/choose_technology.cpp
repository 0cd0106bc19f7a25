#include "server/chip/choose_technology.h"

#include <fmt/core.h>
#include <zlib.h>

#include <array>

#include "layout/error.h"
#include "layout/io/side_files.h"
#include "layout/tech/lyt.h"
#include "layout/tech/technology_file.h"
#include "renderer/style/kit_technology.h"
#include "server/chip/open_chip.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

struct FileKind {
  std::string ChipOptions::* named;
  std::string_view option;
  std::string_view extension;
  bool is_stack;
};

constexpr std::array<FileKind, 2> kKinds = {
    {{&ChipOptions::stack, "--stack", ".lyd25", true}, {&ChipOptions::lyt, "--lyt", ".lyt", false}}};

std::vector<fs::path> candidates(const FileKind& kind, const ChipOptions& options) {
  if (const std::string& named = options.*kind.named; !named.empty()) return {named};
  if (options.file.empty() || names_a_kit({.tech = options.tech})) return {};
  std::vector<fs::path> found = files_beside(options.file, kind.extension);
  std::erase_if(found, [&](const fs::path& file) { return !options.fence.holds(file); });
  return found;
}

void apply_file(const FileKind& kind, const fs::path& path, const Layout& layout, Technology& technology,
                TechnologyFiles& files) {
  const std::string bytes = read_small_file(path, kMostLytBytes);
  const TechnologyFile file = parse_technology_file(bytes, path.filename().string());
  if (file.is_stack() != kind.is_stack) {
    throw InputError(fmt::format("{}: this is a file for {}, not for {}", file.name,
                                 file.is_stack() ? "--stack" : "--lyt", kind.option));
  }
  if (!file.suits(layout)) throw InputError(fmt::format("{}: the layout has none of its layers", file.name));
  file.apply_to(technology);
  std::ranges::copy(file.problems, std::back_inserter(files.problems));
  files.digest += fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

std::shared_ptr<const Technology> choose_technology(const Layout& layout, const StyleSheet& sheet,
                                                    const ChipOptions& options, TechnologyFiles& files) {
  Technology technology = built_in_technology(layout, sheet);
  for (const FileKind& kind : kKinds) {
    const std::vector<fs::path> paths = candidates(kind, options);
    if (paths.size() > 1) {
      files.problems.push_back(
          {.text = fmt::format("none of the {} {} files beside the layout has its name; choose one with {}",
                               paths.size(), kind.extension, kind.option)});
    }
    if (paths.size() != 1) continue;
    try {
      apply_file(kind, paths.front(), layout, technology, files);
    } catch (const InputError& error) {
      if (!(options.*kind.named).empty()) throw;
      files.problems.push_back({.text = fmt::format("{}; the file is not used", error.what())});
    }
  }
  return std::make_shared<const Technology>(std::move(technology));
}

std::vector<fs::path> technology_paths(const ChipOptions& options) {
  std::vector<fs::path> paths;
  for (const FileKind& kind : kKinds) std::ranges::copy(candidates(kind, options), std::back_inserter(paths));
  return paths;
}

}  // namespace diecast
