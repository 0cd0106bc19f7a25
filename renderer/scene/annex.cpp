#include "renderer/scene/annex.h"

#include "renderer/kernel/format.h"
#include "renderer/scene/cell_writer.h"
#include "renderer/scene/error.h"
#include "renderer/scene/layers.h"

namespace diecast {
namespace {

uint32_t checked_for_depth(const Scene& scene, uint32_t number) {
  if (scene.cells[number].stack_need + 2 > scene.stack_need) throw SceneError("a highlight is nested too deeply");
  return number;
}

}  // namespace

std::vector<CellIndex> add_annexes(Scene& scene, const Annexes& annexes, const Progress& progress) {
  const std::vector<SceneLayer> chip_layers = scene.layers;
  std::vector<CellIndex> tops;
  for (const std::shared_ptr<const Layout>& annex : annexes) {
    const auto first_layer = static_cast<LayerIndex>(scene.layers.size());
    for (SceneLayer layer : survey_layers(*annex)) {
      const auto kin = std::ranges::lower_bound(chip_layers, layer.numbers, {}, &SceneLayer::numbers);
      layer.bucket = kin != chip_layers.end() ? kin->bucket : 0;
      layer.typical_size_dbu *= static_cast<float>(annex->dbu_um / scene.dbu_um);
      layer.typical_length_dbu *= static_cast<float>(annex->dbu_um / scene.dbu_um);
      scene.layers.push_back(layer);
    }
    if (scene.layers.size() > kernel::kMaxLayers)
      throw SceneError("with its highlights it has too many layers to draw");
    tops.push_back(checked_for_depth(scene, scene.add_cells(*annex, first_layer, progress) + annex->top_cells.at(0)));
  }
  return tops;
}

uint32_t join_annexes(Scene& scene, const SceneCell& chip, const Annexes& annexes, std::span<const CellIndex> tops) {
  CellWriter writer(scene);
  scene.cells.push_back(chip);
  const PlacementLink of_chip = writer.place(static_cast<uint32_t>(scene.cells.size() - 1), Matrix(), {});
  for (SceneLayer& layer : scene.layers) layer.holder = of_chip;
  size_t next = scene.layers.size();
  for (const std::shared_ptr<const Layout>& annex : annexes) next -= annex->layers.size();
  for (size_t index = 0; index < tops.size(); ++index) {
    const double scale = annexes[index]->dbu_um / scene.dbu_um;
    const PlacementLink of_annex = writer.place(tops[index], {scale, 0, 0, scale}, {});
    for (size_t left = annexes[index]->layers.size(); left != 0; --left) scene.layers[next++].holder = of_annex;
  }
  return checked_for_depth(scene, writer.write_block());
}

}  // namespace diecast
