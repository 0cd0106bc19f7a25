#include "tests/cluster/growth.h"

#include <gtest/gtest.h>

namespace diecast {
namespace {

TEST(SoakRule, SeesASlowLeakThroughNoiseAndIsNotFooledByASpike) {
  const std::vector<double> flat = {80, 83, 79, 81, 80, 82, 79, 80, 83, 81, 80, 79, 82, 80, 140};
  EXPECT_LT(std::abs(trend_growth(flat)), 1);
  std::vector<double> leaking;
  for (const double sample : flat) leaking.push_back(sample + 0.25 * static_cast<double>(leaking.size()));
  EXPECT_GT(trend_growth(leaking), 3);
}

TEST(SoakRule, SeesOneDescriptorThatIsNeverClosedButNotOneThatIsOpenForAMoment) {
  EXPECT_EQ(floor_growth(std::vector<double>{12, 13, 12, 12, 12, 12, 13}), 0);
  EXPECT_EQ(floor_growth(std::vector<double>{12, 13, 12, 12, 13, 13, 13}), 1);
}

}  // namespace
}  // namespace diecast
