#include "kernels_cl/dense/mma_costs.hpp"

#include <algorithm>
#include <cmath>

#include "compute/arithmetic.hpp"
#include "kernels_cl/dense/fragments.hpp"

namespace weft::opencl::dense {
namespace {

// All were fitted on an H100 to the layers of ten image networks at batch 1 and 32. Codes take the
// costs of 16-bit floats, and the stages of float32 patches are scaled from a cheaper step.
constexpr std::array kNarrowTiles = {
    TimedTile{{2, 1, 1, 1, 4, 4, 4}, 8, 379, 216, 174, 6281, 0.9, 2535, 409},
    TimedTile{{4, 1, 2, 2, 1, 2, 3}, 8, 555, 264, 926, 6613, 1.4, 1958, 1400},
    TimedTile{{4, 1, 4, 1, 1, 1, 2}, 8, 294, 572, 915, 6342, 2.6, 2735, 1168},
    TimedTile{{6, 1, 2, 2, 1, 2, 3, 1, Feed::DIRECT}, 8, 545, 779, 2052, 5307, 1.7, 2563, 1918},
    TimedTile{{4, 2, 2, 2, 1, 2, 2}, 4, 772, 770, 1310, 6529, 1.1, 4708, 1880},
    TimedTile{{8, 1, 1, 4, 1, 2, 4, 1, Feed::WARPGROUP}, 4, 409, 928, 1829, 4693, 0.6, 7614, 3055},
    TimedTile{{8, 1, 1, 4, 1, 9, 2, 1, Feed::STRIPS}, 3, 898, 1910, 353, 6381, 0.0, 1254, 1842},
    TimedTile{{16, 1, 1, 4, 1, 9, 3, 1, Feed::STRIPS}, 3, 1459, 1554, 428, 6945, 0.0, 0, 0},
    TimedTile{{24, 1, 1, 4, 1, 9, 2, 2, Feed::STRIPS}, 2, 1721, 1883, 0, 9851, 0.0, 0, 0},
    TimedTile{{32, 1, 1, 4, 1, 9, 2, 2, Feed::STRIPS}, 2, 2408, 1357, 288, 11369, 0.0, 0, 0},
    TimedTile{{8, 2, 4, 1, 1, 1, 2, 2}, 2, 570, 823, 2655, 6989, 2.5, 3506, 5575},
    TimedTile{{8, 2, 2, 2, 1, 1, 3, 2}, 2, 588, 647, 2300, 7843, 1.5, 3098, 4284}};

constexpr std::array kSplitTiles = {
    TimedTile{{2, 1, 1, 1, 4, 4, 4}, 8, 457, 478, 0, 6672, 0.6, 2729, 108},
    TimedTile{{4, 1, 1, 1, 4, 4, 3}, 8, 627, 648, 315, 6518, 1.3, 1300, 630},
    TimedTile{{4, 1, 2, 1, 2, 2, 4}, 8, 558, 700, 570, 7159, 1.5, 1507, 928},
    TimedTile{{4, 1, 4, 1, 1, 1, 2}, 8, 551, 908, 936, 8165, 1.3, 3647, 1497},
    TimedTile{{4, 2, 4, 1, 1, 1, 3, 1, Feed::STAGED, 3}, 8, 957, 694, 1405, 9809, 0.5, 839, 3151},
    TimedTile{{6, 2, 2, 2, 1, 1, 3, 2}, 5, 1200, 1113, 4969, 7650, 0.2, 3023, 4345},
    TimedTile{{8, 1, 1, 4, 1, 2, 2, 1, Feed::WARPGROUP}, 2, 986, 1315, 0, 8542, 0.6, 3199, 2575},
    TimedTile{{8, 1, 1, 4, 1, 9, 2, 1, Feed::STRIPS}, 3, 2088, 3220, 1256, 6005, 0.0, 661, 2536},
    TimedTile{{16, 1, 1, 4, 1, 9, 2, 1, Feed::STRIPS}, 2, 3494, 3912, 1804, 7098, 0.0, 0, 0},
    TimedTile{{8, 2, 2, 2, 1, 1, 3, 2}, 2, 1512, 1546, 3306, 11608, 0.1, 1658, 4946}};

constexpr std::array kNarrowPatchTiles = {
    TimedTile{{2, 2, 4, 1, 1, 1, 4}, 8, 319, 223, 34, 6263, 1.1, 385, 2288},
    TimedTile{{4, 1, 4, 1, 1, 1, 3}, 8, 297, 367, 0, 6067, 2.1, 484, 1996},
    TimedTile{{4, 2, 4, 1, 1, 1, 3}, 8, 401, 408, 590, 7155, 1.4, 466, 1168},
    TimedTile{{8, 1, 2, 2, 1, 2, 2, 1, Feed::DIRECT}, 8, 665, 862, 529, 6739, 1.9, 777, 311},
    TimedTile{{8, 1, 4, 1, 1, 1, 2}, 8, 482, 538, 757, 6630, 3.0, 413, 1336},
    TimedTile{{8, 1, 1, 4, 1, 2, 4, 1, Feed::WARPGROUP}, 4, 429, 1188, 0, 5496, 1.3, 0, 1269},
    TimedTile{{8, 2, 4, 1, 1, 1, 2}, 8, 667, 613, 2209, 6093, 1.9, 384, 1171},
    TimedTile{{8, 2, 2, 2, 1, 1, 2}, 6, 569, 725, 1939, 6036, 0.9, 214, 1481}};

constexpr std::array kSplitPatchTiles = {
    TimedTile{{8, 1, 4, 1, 1, 1, 2}, 6, 1045, 1108, 206, 8323, 1.2, 578, 616},
    TimedTile{{4, 2, 4, 1, 1, 1, 3}, 8, 952, 672, 612, 8215, 0.7, 640, 539},
    TimedTile{{4, 1, 4, 1, 1, 1, 3}, 8, 548, 626, 282, 4909, 1.3, 539, 2322},
    TimedTile{{2, 1, 4, 1, 1, 2, 3}, 8, 674, 631, 10, 6968, 0.9, 620, 1712}};

}  // namespace

void Jobs::add(std::int64_t jobs, std::int64_t stages_each) {
  count += jobs;
  stages += jobs * stages_each;
  most_stages = std::max(most_stages, stages_each);
}

double TimedTile::cycles(const Jobs& jobs, int copied_bytes, int units) const {
  const double groups = ceil_div(jobs.count, units);
  const double waves = std::ceil(groups / resident);
  const double mean = static_cast<double>(jobs.stages) / std::max<std::int64_t>(jobs.count, 1);
  const double busy = std::max<double>(groups * mean, jobs.most_stages) * stage;
  const double waiting = std::max<double>(waves * mean, jobs.most_stages) * stage_wait;
  const double gathering = copied_bytes == 16 ? 0 : 2.0 / std::max(copied_bytes, 2);
  return std::hypot(busy, waiting) * (1 + gathering * by_elements) + groups * group +
         waves * group_wait;
}

std::span<const TimedTile> tiles_for(DataType type) {
  if (type == DataType::F32) return kSplitTiles;
  // Codes take so long to finish that the last two, with few resident groups, lose.
  return std::span(kNarrowTiles).first(kNarrowTiles.size() - (is_float(type) ? 0 : 2));
}

std::span<const TimedTile> patch_tiles_for(DataType type) {
  if (type == DataType::F32) return kSplitPatchTiles;
  return kNarrowPatchTiles;
}

std::int64_t stage_count(const Problem& problem, const MmaTile& tile, std::int64_t depth) {
  return ceil_div(depth, std::int64_t{tile.slices} * slice_steps(problem.type));
}

double step_cycles(std::size_t bytes, double multiply_adds, const DeviceInfo& device) {
  constexpr double kBytesPerCycle = 10;  // Both for one compute unit.
  constexpr double kMultiplyAddsPerCycle = 16;
  constexpr double kLatency = 6000;
  const double busy =
      std::max(static_cast<double>(bytes) / kBytesPerCycle, multiply_adds / kMultiplyAddsPerCycle);
  return kLaunchCycles + kLatency + busy / device.compute_units;
}

}  // namespace weft::opencl::dense
