#include "layout/io/first_error.h"

#include <gmock/gmock.h>
#include <tbb/parallel_pipeline.h>

#include <memory>
#include <semaphore>
#include <stdexcept>

namespace diecast {
namespace {

using ::testing::StrEq;
using ::testing::ThrowsMessage;

TEST(FirstError, KeepsOnlyTheFirst) {
  FirstError error;
  const auto fail = error.guarding([](const char* why) -> int { throw std::runtime_error(why); });
  EXPECT_FALSE(error.happened());
  EXPECT_NO_THROW(error.rethrow());
  EXPECT_EQ(fail("first"), 0);
  EXPECT_EQ(fail("second"), 0);
  EXPECT_TRUE(error.happened());
  EXPECT_THAT([&] { error.rethrow(); }, ThrowsMessage<std::runtime_error>(StrEq("first")));
}

TEST(FirstError, LetsAPipelineFreeTheItemsThatWait) {
  using Item = std::shared_ptr<int>;
  constexpr int kItems = 4;
  const Item original = std::make_shared<int>();
  std::binary_semaphore all_wait(0);
  FirstError error;
  int made = 0;
  const auto make = [&](tbb::flow_control& flow) {
    if (++made <= kItems) return Item(original);
    all_wait.release();
    flow.stop();
    return Item();
  };
  const auto fail = [&](const Item&) {
    if (error.happened()) return;
    std::ignore =
        all_wait.try_acquire_for(std::chrono::seconds(1));  // With one thread, no other item is made meanwhile.
    throw std::runtime_error("broken");
  };
  tbb::parallel_pipeline(kItems + 1,
                         tbb::make_filter<void, Item>(tbb::filter_mode::serial_in_order, make) &
                             tbb::make_filter<Item, void>(tbb::filter_mode::serial_in_order, error.guarding(fail)));
  EXPECT_TRUE(error.happened());
  EXPECT_EQ(original.use_count(), 1);
}

}  // namespace
}  // namespace diecast
