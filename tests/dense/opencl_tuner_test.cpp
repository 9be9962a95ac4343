#include <weft/opencl_tuner.hpp>
#include <weft/operators/conv.hpp>
#include <weft/tune.hpp>
#include <weft/weft.hpp>

#include "kernels_cl/dense/rig.hpp"
#include "tests/dense/posed.hpp"
#include "tests/dense/variable.hpp"
#include "tests/support/scratch_folder.hpp"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
namespace dense = opencl::dense;

// Each device is opened anew, as by another process, and poses so that it has few tiles to build.
class Tuning : public testing::Test {
 protected:
  static std::shared_ptr<const opencl::Device> open(int compute_units = 4) {
    opencl::DeviceInfo info = opencl_device("opencl_avx2")->info();
    info.compute_units = compute_units;
    return opencl::open_device()->posing_as(info);
  }

  // The sliding form, with two tiles and some splits.
  Graph graph() const {
    Graph graph;
    graph.output("y", conv2d(graph.input_like("x", x.info), filters, {}, {.groups = 8}).named("c"));
    return graph;
  }

  static GraphContext on(std::shared_ptr<const opencl::Device> device) {
    return GraphContext{{.target = TargetHint::OPENCL, .opencl_device = std::move(device)}};
  }

  std::string kernel_on(const std::shared_ptr<const opencl::Device>& device) const {
    const AnyOperator conv(Conv{.groups = 8});
    return conv.select(conv.signature({x, filters}, {{1}}), *device).kernel;
  }

  dense::Layer layer_on(const std::shared_ptr<const opencl::Device>& device) const {
    const Posed posed{Conv{.groups = 8}, {}, device};
    return layer_of(posed, posed.op.signature({x, filters}, {{1}}));
  }

  ScratchFolder scratch;
  Variable folder{"WEFT_CACHE_DIR", (scratch / "cache").c_str()};
  Random random;
  Tensor x = random.floats({1, 8, 10, 11});
  Tensor filters = random.floats({8, 1, 9, 9});
};

TEST_F(Tuning, LaterPlansUseTheWinnerAndStayRight) {
  std::vector<std::size_t> left;
  const auto progress = [&](std::size_t done, std::size_t total) { left.push_back(total - done); };
  const std::vector<opencl::TunedLayer> layers = tune(graph(), on(open()), {{"x", x}}, progress);
  ASSERT_EQ(layers.size(), 1U);
  EXPECT_GE(layers[0].tried, 4);
  EXPECT_EQ(layers[0].rejected, 0);
  EXPECT_TRUE(layers[0].saved);
  EXPECT_LE(layers[0].seconds, layers[0].default_seconds);
  EXPECT_EQ(std::ssize(left), layers[0].tried);
  EXPECT_EQ(left.back(), 0U);

  Session session{compile(graph(), on(open()))};
  EXPECT_EQ(session.plan().step_of("c").kernel, layers[0].kernel);
  session.run({{"x", x}});
  const Tensor expected = AnyOperator(Conv{.groups = 8}).reference({x, filters})[0];
  EXPECT_LE(relative_error(session.output("y"), expected), 1e-5);
}

TEST_F(Tuning, OnlyAWholeRecordOfACandidateForThisDeviceCounts) {
  const auto device = open();
  const std::string untuned = kernel_on(device);
  const dense::Layer layer = layer_on(device);
  dense::Form form = candidate_forms(layer, device->info()).back();
  ASSERT_NE(name_of(form), untuned);
  EXPECT_TRUE(keep_choice(layer, form, *device));
  EXPECT_EQ(kernel_on(open()), name_of(form));
  EXPECT_EQ(kernel_on(open(5)), untuned);

  const fs::path record = *fs::directory_iterator(scratch / "cache/records");
  fs::resize_file(record, fs::file_size(record) - 1);
  EXPECT_EQ(kernel_on(open()), untuned);

  std::get<dense::Schedule>(form.schedule).tile.vectors = 3;
  EXPECT_TRUE(keep_choice(layer, form, *device));
  EXPECT_EQ(kernel_on(open()), untuned);
}

TEST_F(Tuning, WithoutAFolderAChoiceLastsAsLongAsTheContext) {
  folder.set((scratch.write("file", "") + "/below").c_str());
  const auto device = open();
  const dense::Layer layer = layer_on(device);
  const dense::Form form = candidate_forms(layer, device->info()).back();
  EXPECT_FALSE(keep_choice(layer, form, *device));
  EXPECT_EQ(kernel_on(device), name_of(form));
  EXPECT_NE(kernel_on(open()), name_of(form));
}

TEST_F(Tuning, AWrongOrMissingAnswerIsNotRight) {
  struct Idle : IFunction {
    void run(const Invocation& /*call*/) override {}
  } idle;
  const auto device = opencl_device("opencl_avx2");
  const AnyOperator conv(Conv{.groups = 8});
  const auto function_for = [&](const Tensor& weights) {
    const Selection selection = conv.select(conv.signature({x, weights}, {{1}}), *device);
    return selection.make(selection.signature);
  };
  const Tensor other = Tensor::copy_of(filters);
  other.elements<float>()[100] += 0.01F;
  dense::Rig rig(layer_on(device).signature, *device, *function_for(filters));
  EXPECT_TRUE(rig.is_right(*function_for(filters)));
  EXPECT_FALSE(rig.is_right(idle));
  EXPECT_FALSE(rig.is_right(*function_for(other)));
}

}  // namespace
}  // namespace weft::test
