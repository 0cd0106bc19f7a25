#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

#include "bench/commands.h"
#include "bench/frames/triangle_renderer.h"
#include "layout/error.h"
#include "server/base/arguments.h"
#include "server/chip/open_chip.h"
#include "server/cli/benchmarking.h"

namespace diecast {
namespace {

struct TrianglesJob {
  ChipOptions chip_options;
  std::string views;
  std::string size = "1920x1080";
  std::string picture;
  bool allow_software = false;
};

void write_ppm(const std::string& path, PictureSize size, std::span<const uint8_t> rgba) {
  std::ofstream file(path, std::ios::binary);
  file << fmt::format("P6\n{} {}\n255\n", size.width_px, size.height_px);
  for (size_t i = 0; i < rgba.size(); i += 4) file.write(reinterpret_cast<const char*>(&rgba[i]), 3);
  if (!file.flush()) throw InputError(path + ": cannot write");
}

int time_triangles(const TrianglesJob& job) {
  const PictureSize size = parse_size(job.size, 4096);
  const std::vector<Window> views_um = read_views_um(job.views);
  const auto chip = read_chip(job.chip_options);
  const TriangleMesh mesh = make_triangle_mesh(chip->layout, chip->top_to_draw(), every_layer_on(chip->sheet));
  if (mesh.batches.empty()) throw InputError(chip->name + " has no shapes to draw");
  TriangleRenderer renderer(mesh, size.width_px, size.height_px, job.allow_software);

  std::vector<double> times_ms;
  std::span<const uint8_t> rgba;
  for (const Window& view_um : views_um) {
    const Framing framing =
        frame_window(chip->top_to_draw(), to_dbu(view_um, chip->layout.dbu_um), size.width_px, size.height_px);
    times_ms.push_back(median_ms([&] { rgba = renderer.draw(framing); }));
  }
  if (!job.picture.empty()) write_ppm(job.picture, size, rgba);
  uint64_t triangles = 0;
  for (const TriangleMesh::Batch& batch : mesh.batches) triangles += uint64_t{2} * batch.quads * batch.instances;
  fmt::print("{{\"device\": \"{}\", \"triangles\": {}, \"draws\": {}, \"ms\": [{}]}}\n", renderer.device_name(),
             triangles, mesh.batches.size(), fmt::join(times_ms, ", "));
  return 0;
}

}  // namespace

Command triangles_command() {
  const auto job = std::make_shared<TrianglesJob>();
  return {"triangles", "Time plain instanced triangles, from camera to pixels in host memory, and print JSON",
          join_options({{"--views", "BOXES.json", "A list of [x0, y0, x1, y1]", &job->views, true},
                        {"--size", "WxH", "In pixels", &job->size},
                        {"--picture", "OUT.ppm", "Keep the last view's picture", &job->picture},
                        {"--allow-software", "", "Accept lavapipe", &job->allow_software}},
                       reading_options(job->chip_options, true)),
          [job] { return time_triangles(*job); }};
}

}  // namespace diecast
