#include "server/chip/open_chip.h"

#include <spdlog/spdlog.h>
#include <tbb/global_control.h>

#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <future>

#include "layout/demo/demo_chip.h"
#include "layout/memory_error.h"
#include "layout/text.h"
#include "renderer/scene/error.h"
#include "server/base/terminal.h"
#include "server/chip/model_bytes.h"

namespace diecast {
namespace {

void limit_threads(uint32_t threads) {
  constexpr uint32_t kMaxThreads = 4096;
  if (threads > kMaxThreads) throw InputError(fmt::format("--threads takes at most {}", kMaxThreads));
  if (threads == 0) return;
  static const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
}

/// The first few top cells, for a message.
std::string list_top_cells(const Layout& layout) {
  constexpr size_t kMostListed = 5;
  std::string list;
  for (size_t i = 0; i < std::min(layout.top_cells.size(), kMostListed); ++i) {
    list += (i == 0 ? "" : ", ") + in_quotes(layout.cells[layout.top_cells[i]].name);
  }
  return layout.top_cells.size() > kMostListed ? list + ", ..." : list;
}

std::optional<CellIndex> choose_top(const Layout& layout, const ChipOptions& options) {
  if (options.top.empty()) return layout.top_cells.empty() ? std::nullopt : std::optional(layout.top_cells.front());
  if (const auto cell = layout.find_cell(options.top)) return cell;
  throw InputError(fmt::format("{} has no cell \"{}\"; top cells: {}",
                               options.file.empty() ? "the demo chip" : options.file, options.top,
                               layout.top_cells.empty() ? "none" : list_top_cells(layout)));
}

Layout read_within_fence(const ChipOptions& options, const Progress& progress) {
  if (options.fence.folders.empty()) return read_layout(options.file, options.limits, progress);
  // Roles go by the path, so a link in its place may not even lead to another layout that is served.
  const FencedFile file({{options.file}}, options.file);
  try {
    return read_layout(file.path(), options.limits, progress);
  } catch (const InputError& error) {
    throw_reworded(error, boost::replace_first_copy(std::string(error.what()), file.path(), displayable(options.file)));
  }
}

/// Where to look for a .lyp: nowhere, if that would lead past the fence.
std::filesystem::path style_neighbour(const ChipOptions& options) {
  const auto outside = [&](const std::filesystem::path& file) { return !options.fence.holds(file); };
  return std::ranges::any_of(style_files(options.file, {.tech = options.tech}), outside) ? "" : options.file;
}

std::unique_ptr<Chip> read_unstyled(const ChipOptions& options, const Progress& progress) {
  auto chip = std::make_unique<Chip>();
  const bool demo = options.file.empty();
  chip->name = chip_name(options);
  chip->layout = demo ? make_demo_chip() : read_within_fence(options, progress);
  chip->top = choose_top(chip->layout, options);
  return chip;
}

/// Only reads the chip's layout, so the renderer may do so meanwhile.
void add_style_and_technology(Chip& chip, const ChipOptions& options) {
  chip.sheet = choose_style_sheet(chip.layout, style_neighbour(options), {options.lyp, options.tech});
  chip.technology = choose_technology(chip.layout, chip.sheet, options, chip.technology_files);
}

void log_choices(const Chip& chip, const ChipOptions& options) {
  for (const std::string& warning : chip.warnings()) spdlog::warn("{}", displayable(warning));
  if (options.top.empty() && chip.layout.top_cells.size() > 1) {
    spdlog::info("Opened the largest of {} top cells ({}); --top picks another", chip.layout.top_cells.size(),
                 list_top_cells(chip.layout));
  }
  if (!chip.sheet.origin.empty()) spdlog::info("Layer styles: {}", displayable(chip.sheet.origin));
  if (!chip.technology_files.digest.empty()) {
    const Technology& technology = *chip.technology;
    spdlog::info("Heights: {}; connectivity: {}", technology.stack.nominal ? "nominal" : technology.stack_origin,
                 technology.connectivity.empty() ? "none" : technology.connectivity_origin);
  }
  if (const std::string notice = chip.renderer->device_notice(); !notice.empty()) spdlog::warn("{}", notice);
  spdlog::info("Drawing on {}", chip.renderer->device_name());
}

}  // namespace

std::vector<std::filesystem::path> side_files(const ChipOptions& options) {
  std::vector<std::filesystem::path> files = style_files(style_neighbour(options), {options.lyp, options.tech});
  std::ranges::copy(technology_paths(options), std::back_inserter(files));
  return files;
}

std::unique_ptr<const Chip> read_chip(const ChipOptions& options) {
  limit_threads(options.threads);
  ProgressLine line;
  auto chip = read_unstyled(options, [&](std::string_view stage, double fraction) { line.show(stage, fraction); });
  add_style_and_technology(*chip, options);
  return chip;
}

std::unique_ptr<const Chip> open_chip(const ChipOptions& options, const Progress& progress) {
  return open_chip(options, progress, {Device({.choice = parse_device(options.device)})});
}

std::unique_ptr<const Chip> open_chip(const ChipOptions& options, const Progress& progress,
                                      const SharedDevice& shared) {
  limit_threads(options.threads);
  std::unique_ptr<Chip> chip;
  {
    ProgressLine line;
    const Progress report = [&](std::string_view stage, double fraction) {
      line.show(stage, fraction);
      if (progress) progress(stage, fraction);
    };
    chip = read_unstyled(options, report);
    auto styled = std::async(std::launch::async, [&] { add_style_and_technology(*chip, options); });
    const auto on_indexed = [&] {
      styled.get();
      if (options.keep_contents) return;
      for (Cell& cell : chip->layout.cells) cell = {.name = std::move(cell.name), .bounds = cell.bounds};
    };
    Limits beside_model = options.limits;
    if (options.keep_contents) beside_model.held_bytes += model_bytes(chip->layout);
    Renderer::Options drawing{report, memory_limit_bytes(beside_model), chip->top, on_indexed, shared.make_gpu_room};
    if (options.earlier != nullptr) {
      drawing.earlier_layout = &options.earlier->layout;
      drawing.earlier = options.earlier->renderer.get();
    }
    try {
      chip->renderer = std::make_unique<Renderer>(chip->layout, shared.device, drawing);
    } catch (const SceneError& error) {
      throw InputError(fmt::format("{}: {}", options.file, error.what()));
    } catch (const MemoryError& error) {
      throw MemoryError(fmt::format("{}: {}", options.file, error.what()));
    }
  }
  log_choices(*chip, options);
  return chip;
}

bool is_for_want_of_memory(const std::exception& error) {
  return is_memory_error(error) || dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

}  // namespace diecast
