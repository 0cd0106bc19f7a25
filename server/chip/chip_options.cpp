#include "server/chip/chip_options.h"

#include <fmt/ranges.h>

#include <filesystem>
#include <utility>

#include "layout/error.h"
#include "renderer/style/sheet.h"
#include "server/base/arguments.h"

namespace diecast {
namespace {

constexpr const char* kOpening = "Opening a layout";

}  // namespace

std::vector<Option> reading_options(ChipOptions& options, bool file_required) {
  const std::string file_help = "A GDSII or OASIS layout, plain or gzipped";
  Limits& limits = options.limits;
  std::vector<Option> opening = {
      {"file", "FILE", file_required ? file_help : file_help + "; without one, a generated demo chip", &options.file,
       file_required},
      {"--top", "CELL", "The cell to open; by default the top cell with the largest bounding box", &options.top},
      {"--lyp", "FILE", "KLayout layer styles; by default a .lyp beside the layout", &options.lyp},
      {"--tech", "KIT", fmt::format("Built-in technology: auto, none, {}", fmt::join(kit_names(), ", ")),
       &options.tech},
      {"--stack", "FILE", "Layer heights, as .lyd25 or for GDS3D; by default a .lyd25 beside the layout",
       &options.stack},
      {"--lyt", "FILE", "KLayout connectivity; by default a .lyt beside the layout", &options.lyt},
      {"--threads", "N", "Threads to load and draw with; by default one a core", &options.threads}};
  const std::vector<Option> limiting = {
      {"--max-depth", "N", "Refuse a deeper hierarchy", &limits.max_depth},
      {"--max-vertices", "N", "Refuse a shape with more vertices", &limits.max_vertices},
      {"--max-inflated", "MB", "Refuse a file that inflates to more; by default 256 MB plus 100 times its size",
       &limits.max_inflated_mb},
      {"--max-memory", "MB",
       "Refuse a layout that needs more; by default up to three quarters of the machine's or its cgroup's",
       &limits.max_memory_mb}};
  return join_options(under_heading(kOpening, std::move(opening)), under_heading("Limits", limiting));
}

std::vector<Option> chip_options(ChipOptions& options, bool file_required) {
  std::vector<Option> all = reading_options(options, file_required);
  all.insert(all.begin() + 1,
             {"--device", "auto|gpu|cpu|vulkan", "auto takes a GPU, else the CPU; vulkan takes software too",
              &options.device, false, kOpening});
  return all;
}

DeviceChoice parse_device(const std::string& text) {
  const std::string name = lower_case(text);
  if (name == "auto") return DeviceChoice::kAuto;
  if (name == "gpu") return DeviceChoice::kGpu;
  if (name == "cpu") return DeviceChoice::kCpu;
  if (name == "vulkan") return DeviceChoice::kVulkan;
  throw InputError(fmt::format("--device takes auto, gpu, cpu or vulkan, not \"{}\"", text));
}

std::string chip_name(const ChipOptions& options) {
  return options.file.empty() ? "demo chip" : std::filesystem::path(options.file).filename().string();
}

}  // namespace diecast
