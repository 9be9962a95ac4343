// In a 32-bit program, sizes that would wrap are refused.
#include <filesystem>
#include <numeric>

#include "tests/graph/graph_test.hpp"
#include "tests/support/scratch_folder.hpp"

namespace weft::test {
namespace {

constexpr std::int64_t kGiB = std::int64_t{1} << 30;

TEST(AddressSpace, RefusesATensorWhoseSizeWouldWrap) {
  EXPECT_EQ(TensorInfo(DataType::U8, {kGiB}).bytes(), std::size_t{kGiB});
  EXPECT_TRUE(fails_with([] { Tensor({DataType::F32, {kGiB + 1}}); }, {"too large to address"}));
}

TEST(AddressSpace, RefusesAFileWhoseSizeWouldWrap) {
  const ScratchFolder folder;
  const std::string path = folder / "long.npy";
  save_npy(path, Tensor({1}, std::vector{1.0F}));
  std::filesystem::resize_file(path, 4 * kGiB + std::filesystem::file_size(path));
  EXPECT_TRUE(fails_with([&] { load_npy(path); }, {"long.npy", "32-bit"}));
}

TEST(AddressSpace, RefusesTensorsThatOnlyFitOneAtATime) {
  Graph graph;
  std::vector<Value> steps{graph.input("x", {kGiB / 4})};
  for (int i = 0; i < 5; ++i) steps.push_back(softmax(steps.back()));
  graph.output("y", std::accumulate(steps.rbegin(), steps.rend(), steps.back()));
  EXPECT_TRUE(fails_with([&] { Session{compile(graph)}; }, {"can address"}));
}

TEST(AddressSpace, RefusesScratchWhoseSizeWouldWrap) {
  Graph graph;
  const auto [largest, place] = top_k(graph.input("x", {kGiB}, DataType::U8), {.k = 1});
  graph.output("y", largest);
  EXPECT_TRUE(fails_with([&] { Session{compile(graph)}; }, {"32-bit"}));
}

}  // namespace
}  // namespace weft::test
