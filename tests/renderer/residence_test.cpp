#include "renderer/residence.h"

#include <array>
#include <atomic>
#include <utility>

#include "renderer/vulkan/heap.h"
#include "tests/renderer/rig.h"
#include "tests/renderer/textures.h"

namespace diecast {
namespace {

/// A scene, and a painter that draws the two halves of one picture of it.
struct VulkanResidence : testing::Test {
  void paint(const Region& region, bool uploaded = true) {
    FrameData data = describe_frame(scene, framing.view, colorful_style(layout), Quality::kExact);
    data.frame.cell = scene.cells[kTop].address;
    painter.paint(data, {&region, 1}, uploaded);
  }

  [[nodiscard]] Picture picture() const { return picture_of(painter.pixels().data(), 128, 4, 32, 32, 3); }

  Layout layout = busy_layout();
  Scene scene{layout, UINT64_MAX, {}};
  Residence residence{scene};
  std::promise<std::shared_ptr<vulkan::Gpu>> gpu;  // Broken before the residence waits for it.
  RovingPainter painter{residence, {kernel::kOutputRgbx, 32, 32}};
  Framing framing = centred_on({}, 20, 32);
  Region left{framing.region.world_x_px, framing.region.world_y_px, 16, 32};
  Region right{framing.region.world_x_px + 16, framing.region.world_y_px, 16, 32, 16, 0};
};

TEST_F(VulkanResidence, TheCppBuildDrawsUntilTheGpuIsOpenAndItsPixelsStay) {
  constexpr Tolerance kRounding{.pixel = 20, .block = 3, .mean = 0.5};
  residence.move_in_later(gpu.get_future());
  paint(framing.region);
  const Picture expected = picture();
  EXPECT_FALSE(painter.on_gpu());

  gpu.set_value(vulkan::open_gpu({.choice = DeviceChoice::kVulkan, .validate = true}));
  ASSERT_TRUE(residence.in_the_end());
  for (const bool uploaded : {true, false, true}) {
    paint(uploaded ? right : left, uploaded);
    EXPECT_EQ(painter.on_gpu(), uploaded);
    EXPECT_TRUE(looks_like(picture(), expected, kRounding));
  }
  EXPECT_EQ(residence.notice(), "");
}

TEST_F(VulkanResidence, SaysWhyAGpuThatWasFoundDoesNotDraw) {
  residence.move_in_later(gpu.get_future());
  gpu.set_exception(std::make_exception_ptr(vulkan::DeviceError("it lacks doubles")));
  EXPECT_FALSE(residence.in_the_end());
  EXPECT_EQ(residence.notice(), "Drawing on the CPU, because it lacks doubles");
}

TEST(Heap, SmallRunsShareABlockAndAnotherIsMadeOnlyWhenNeeded) {
  size_t blocks = 0;
  vulkan::Heap heap(2, 10, [&](size_t /*block*/) { ++blocks; });
  auto first = heap.borrow(3);
  const auto second = heap.borrow(4);
  EXPECT_EQ(second->first, 3);
  first = nullptr;
  const auto in_gap = heap.borrow(3);
  const auto at_end = heap.borrow(3);
  EXPECT_EQ(in_gap->first, 0);
  EXPECT_EQ(at_end->first, 7);
  EXPECT_EQ(blocks, 1);
  EXPECT_EQ(heap.borrow(1)->block, 1);
  EXPECT_EQ(blocks, 2);
}

TEST(Heap, LendsAgainAfterABlockCouldNotBeMade) {
  bool fails = true;
  vulkan::Heap heap(1, 10, [&](size_t /*block*/) {
    if (std::exchange(fails, false)) throw vulkan::DeviceError("out of memory");
  });
  EXPECT_THROW(heap.borrow(10), vulkan::DeviceError);
  EXPECT_EQ(heap.borrow(10)->count, 10);
}

TEST(Heap, NeverLendsOneUnitTwice) {
  vulkan::Heap heap(2, 8, [](size_t /*block*/) {});
  std::array<std::atomic<int>, 16> holders{};
  const auto borrow_often = [&](uint32_t count) {
    for (int turn = 0; turn < 200; ++turn) {
      const auto run = heap.borrow(count);
      const auto units = std::span(holders).subspan(8 * run->block + run->first, run->count);
      for (std::atomic<int>& unit : units) EXPECT_EQ(++unit, 1);
      for (std::atomic<int>& unit : units) --unit;
    }
  };
  std::vector<std::future<void>> borrowers;
  for (const uint32_t count : {1, 3, 5, 8, 8}) borrowers.push_back(std::async(std::launch::async, borrow_often, count));
}

}  // namespace
}  // namespace diecast
