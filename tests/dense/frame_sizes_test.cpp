// A stream whose frames change size, on OpenCL.
#include <utility>

#include <weft/weft.hpp>

#include "examples/networks/upscaler.hpp"
#include "tests/dense/variable.hpp"
#include "tests/fixtures/random.hpp"
#include "tests/support/scratch_folder.hpp"

namespace weft::test {
namespace {

TEST(FrameSizes, AlternateWithNoNewProgramWeightsOrPlan) {
  Random random;
  Weights weights;
  weights.set("conv1.weight", random.floats({16, 3, 5, 5}));
  weights.set("conv2.weight", random.floats({12, 16, 3, 3}));
  Graph graph;
  const Value image = graph.input("image", {1, 3, {"height", 8}, {"width", 8}});
  graph.output("enlarged", examples::upscale(image, weights, PadMode::CONSTANT));
  const std::vector frames{random.floats({1, 3, 9, 16}), random.floats({1, 3, 18, 32}),
                           random.floats({1, 3, 27, 48})};

  // A new context, so that each program that is needed is seen.
  const ScratchFolder programs;
  const Variable dump("WEFT_DUMP_PROGRAMS", (programs / "").c_str());
  const auto count_programs = [&] {
    return std::distance(std::filesystem::directory_iterator(programs / ""), {});
  };
  int planned_nodes = 0;
  const Model model =
      compile(graph, GraphContext{{.target = TargetHint::OPENCL}},
              {.strict = true, .progress = [&](std::size_t, std::size_t) { ++planned_nodes; }});
  const auto costs = [&] { return std::pair(count_programs(), model.packed_bytes()); };

  Session session{model};
  for (const Tensor& frame : frames) session.run({{"image", frame}});
  const auto after_warm_up = costs();
  ASSERT_GT(after_warm_up.first, 0);
  ASSERT_GT(std::exchange(planned_nodes, 0), 0);

  Session on_cpu{compile(graph, GraphContext{{.target = TargetHint::CPU}})};
  for (const int index : {0, 2, 1, 0, 1, 2}) {
    session.run({{"image", frames[index]}});
    on_cpu.run({{"image", frames[index]}});
    EXPECT_LE(relative_error(session.output("enlarged"), on_cpu.output("enlarged")), 1e-5);
  }
  EXPECT_EQ(costs(), after_warm_up);
  EXPECT_EQ(planned_nodes, 0);

  // Another session makes its own plans, from the same programs and weights.
  Session second{model};
  for (const Tensor& frame : frames) second.run({{"image", frame}});
  EXPECT_EQ(costs(), after_warm_up);
}

}  // namespace
}  // namespace weft::test
