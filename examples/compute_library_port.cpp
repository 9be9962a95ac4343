// A branching NHWC graph from Arm's Compute Library, with a .npy file for each tensor of weights.
// Above each step stands the layer that it replaces; docs/porting.md has the rules.
#include "support/driver.hpp"

namespace {

using namespace weft;

Graph ported_graph(const std::string& folder) {
  const auto file = [&](const std::string& name) { return load_npy(folder + "/" + name + ".npy"); };
  Graph graph;

  // InputLayer of TensorShape(3, 24, 16, 1) in NHWC. The list is reversed; the transpose is a view.
  Value x = transpose(graph.input("image", {1, 16, 24, 3}), {0, 3, 1, 2});

  // ConvolutionLayer(3, 3, 8, stem_w, stem_b, PadStrideInfo(2, 1, 0, 1, 1, 1, FLOOR)), whose
  // numbers are the strides along x and y, and then left, right, top and bottom.
  x = conv2d(x, file("stem_w"), file("stem_b"), {.stride = {1, 2}, .padding = {1, 0, 1, 1}});
  // BatchNormalizationLayer(mean, variance, gamma, beta), with its default epsilon.
  x = batch_norm(x, file("gamma"), file("beta"), file("mean"), file("variance"),
                 {.epsilon = 1e-3F});
  // ActivationLayer of BOUNDED_RELU at 6.
  x = clamp(x, 0, 6);

  // A SubStream is another use of x. This one has ConvolutionLayer(5, 1, 4, wide_w, wide_b,
  // PadStrideInfo(1, 1, 2, 0)), and its file is in NHWC.
  const Value wide_filters = transpose(file("wide_w"), {0, 3, 1, 2});
  const Value wide = conv2d(x, wide_filters, file("wide_b"), {.padding = {0, 2}});
  // DepthwiseConvolutionLayer(3, 3, depthwise_w, depthwise_b, PadStrideInfo(1, 1, 1, 1)).
  const Value filters = reshape(file("depthwise_w"), {8, 1, 3, 3});
  const Value depthwise = conv2d(x, filters, file("depthwise_b"), {.padding = {1, 1}, .groups = 8});
  // PoolingLayer of AVG, 3 and PadStrideInfo(1, 1, 1, 1), which counts the padding.
  const Value smooth =
      average_pool(x, {.window = {3, 3}, .padding = {1, 1}, .count_padding = true});
  // ConcatLayer of the three. It joins channels: axis 0 there, 1 here.
  x = concat({wide, depthwise, smooth}, 1);

  // ReductionLayer(MEAN_SUM, 1, true). In NHWC its axis 1 is the width: 3 here.
  x = reduce_mean(x, {3}, {.keep_dims = true});
  // FullyConnectedLayer(10, fc_w, fc_b), trained in NHWC: its weights expect that order.
  x = linear(flatten(transpose(x, {0, 2, 3, 1})), file("fc_w"), file("fc_b"));
  // SoftmaxLayer() and OutputLayer.
  graph.output("scores", softmax(x));
  return graph;
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_main(argc, argv, [](const std::vector<std::string>& arguments) {
    if (arguments.size() != 3) throw Error("usage: compute_library_port FOLDER IN.npy OUT.npy");
    // finalize(Target::NEON, config), and run().
    Session session{
        compile(ported_graph(arguments[0]), GraphContext{{.target = TargetHint::NEON}})};
    session.run({{"image", load_npy(arguments[1])}});
    save_npy(arguments[2], session.output("scores"));
  });
}
