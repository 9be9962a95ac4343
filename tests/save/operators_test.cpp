// Every descriptor survives a file, with fields that are not the defaults.
#include <list>
#include <numeric>
#include <set>

#include <weft/operators/copy.hpp>
#include <weft/operators/quantized_pool.hpp>
#include <weft/operators/quantized_softmax.hpp>

#include "graph/export/file_contents.hpp"
#include "graph/import/onnx/translators.hpp"
#include "tests/save/round_trip.hpp"

namespace weft::test {
namespace {

using enum DataType;

class SavedOperators : public testing::Test {
 protected:
  Value in(const TensorInfo& info, double least = -1, double most = 1) {
    const std::string& name = names_.emplace_back("in " + std::to_string(names_.size()));
    bindings_.emplace_back(name, tensors_.emplace_back(random.tensor(info, least, most)));
    return graph.input_like(name, info);
  }
  Value floats(const Shape& shape = {2, 4, 6, 6}) { return in({F32, shape}); }
  Value codes(const Shape& shape = {2, 4, 6, 6}) { return in({I8, shape, {0.1F, 3}}, -128, 127); }
  Value indices(const Shape& shape, DataType type = I64) { return in({type, shape}, 0, 1); }

  void out(const std::vector<Value>& values) {
    for (const Value& value : values) graph.output("out " + std::to_string(outputs_++), value);
  }
  template <class Op>
  void out(const Op& op, const std::vector<Value>& inputs) {
    out(add_node(make_node(op), inputs));
  }

  // Twice, since a loaded graph is made of the importer's nodes. Gives the types in the file.
  std::multiset<std::string> round_trip() {
    expect_identical(graph, reloaded(reloaded(graph)), bindings_);
    std::multiset<std::string> types;
    for (const auto& node : onnx::file_contents(graph).nodes) types.insert(node.type);
    return types;
  }

  Random random;
  Graph graph;

 private:
  std::list<std::string> names_;
  std::vector<Tensor> tensors_;
  std::vector<Binding> bindings_;
  int outputs_ = 0;
};

TEST_F(SavedOperators, ThoseThatOnnxHasAreStandard) {
  const Value x = floats();
  const Value positive = in({F32, x.shape()}, 1.1, 2);
  const Tensor channels = random.tensor({F32, {4}}, 0.5, 2);
  for (int op = 1; op <= static_cast<int>(ElementOp::PRELU); ++op) {
    const Elementwise chain = Elementwise::of(static_cast<ElementOp>(op), 0.25F, 0.75F);
    out(chain, chain.inputs == 1 ? std::vector{x} : std::vector{positive, x});
  }
  out({2 - x, in({F16, {5}}) * 0.5F, clamp(in({F16, {5}}), 0, 0.5F)});
  out({conv2d(x, random.floats({6, 2, 3, 2}), random.floats({6}),
              {{2, 1}, {1, 0, 2, 1}, {1, 2}, 2}),
       conv(floats({1, 2, 9}), floats({3, 2, 2})), matmul(x, x),
       linear(flatten(x), random.floats({4, 144}), channels), linear(x, random.floats({4, 6})),
       linear(x, random.floats({4, 6}), channels)});
  out({max_pool(x, {{3, 2}, {2, 2}, {1, 0}, {1, 2}, true}), max_pool(codes(), {{2, 2}}),
       average_pool(x, {.window = {3, 3}, .padding = {1, 1}, .count_padding = true}),
       global_average_pool(x), reduce_sum(x, {-1, 1}), reduce_max(x), reduce_min(x, {0}),
       reduce_mean(x, {1}, {.keep_dims = true}), reduce_product(x, {2}), reduce_sum_squares(x, {3}),
       argmax(x, {1}), argmin(x, {-1}, {.keep_dims = true})});
  out({batch_norm(x, channels, channels, channels, channels, {0.01F}), lrn(x, {3, 0.1F, 0.5F, 2}),
       softmax(x, 1), log_softmax(x), layer_norm(x, random.floats({6, 6}), {}, {-2, 0.1F}),
       instance_norm(x, channels, channels, 0.1F)});
  out({reshape(x, {-1, 3}), reshape(floats({2, 0}), {0, 5}), flatten(x, -1), transpose(x),
       transpose(codes(), {0, -1, 1, 2}), concat({x, positive}, -2), reverse(x, {1, 3}),
       slice(x, {{1, -4}, {}, {1, 2}}), pad(x, {{1, 2}, {0, -1}, PadMode::CONSTANT, 0.3}),
       pad(x, {.before = {2}, .mode = PadMode::WRAP}), depth_to_space(x, 2, BlockOrder::CRD),
       space_to_depth(x, 3), expand(x, {2, 1, 1, 1, 1}), tile(x, {1, 2, 1, 2})});
  out({gather(x, indices({3}, I32), 2), gather_elements(x, indices({2, 2, 2, 2}), 1),
       gather_nd(x, indices({2, 2}), 1), cumulative_sum(x, {1, true, true}),
       scatter_elements(x, indices({1, 1, 2, 2}), floats({1, 1, 2, 2}), {3, Update::MAX}),
       scatter_nd(x, indices({1, 3}), floats({1, 6}), Update::ADD)});
  out({resize(x, {.size = {12, 9}}),
       resize(x, {.scales = {0.7F, 1.3F},
                  .interpolation = Interpolation::NEAREST,
                  .sampling = ResizeSampling::ASYMMETRIC,
                  .rounding = NearestRounding::UP}),
       grid_sample(x, floats({2, 3, 3, 2}), {Interpolation::BICUBIC, GridPadding::BORDER, true})});
  const Value n = in({I32, {7}}, -50, 50);
  const Value m = in({I32, {7}}, 1, 9);
  out({n + m, n - m, n * m, n / m, mod(n, m), fmod(n, m), minimum(n, m), maximum(n, m),
       bitwise_xor(n, m), where(logical_or(less(n, m), logical_not(equal(n, m))), n, m),
       less_equal(n, m), cast(x, BF16)});
  const Value by_channel = quantize(x, U8, {{0.1F, 0.2F, 0.3F, 0.4F}, {1, 2, 3, 4}, 1});
  out({by_channel, dequantize(by_channel), dequantize(codes()), quantize(x, 0.5F, cast(3, I8))});

  for (const std::string& type : round_trip()) {
    const bool is_function = type.starts_with("ai.weft.Linear") || type == "ai.weft.Silu";
    EXPECT_TRUE(is_function || !type.starts_with("ai.weft.")) << type;
  }
}

TEST_F(SavedOperators, EachHasAFormOfWeftsOwn) {
  using enum ElementOp;
  const Value x = floats();
  const Value narrow = in({BF16, x.shape()});
  const Value channels = in({BF16, {4}}, 0.5, 2);
  const Elementwise chain{1,
                          {{.op = CONSTANT, .alpha = 0.3F}, {SUB, 1, 0}, {CLAMP, 2, 0, -1, 0.5F}}};
  out(chain, {x});
  out(Conv{.padding = {1, 1}, .epilogue = {true, chain}}, {x, random.floats({4, 4, 3, 3}), x});
  out(MatMul{false, {false, chain}}, {x, x, floats({6})});
  out(Copy{}, {narrow});
  out({batch_norm(narrow, channels, channels, channels, channels, {0.1F}),
       lrn(narrow, {3, 0.1F, 0.5F, 2}), log_softmax(narrow, 1), concat({narrow, narrow}, 2),
       expand(narrow, {2, 1, 1, 1, 1}), flatten(narrow, 2), reshape(narrow, {-1}),
       transpose(narrow, {1, 0, 2, 3}), tile(narrow, {1, 1, 2, 1}),
       slice(narrow, {{4}, {0}, {-2}, {3}}), cumulative_sum(narrow, {2, true, true}),
       depth_to_space(narrow, 2, BlockOrder::CRD), space_to_depth(x, 2, BlockOrder::CRD)});
  out({gather(x, Tensor({2}, std::vector{1, 99}), 1),
       gather_elements(narrow, indices({1, 1, 1, 3}), 3), gather_nd(x, indices({2, 1}, I32), 1),
       scatter_elements(narrow, indices({1, 1, 1, 1}), in({BF16, {1, 1, 1, 1}}),
                        {2, Update::MULTIPLY}),
       scatter_nd(x, indices({1, 4}, I32), floats({1}), Update::MIN)});
  out({batch_to_space(x, {{2, 1}, {1, 0}}), space_to_batch(x, {{2, 3}, {1, 0}, 1}),
       crop(x, {{-1, 2}, {4, 6}, {3}, 0.1}), pad(codes(), {{1}, {2}, PadMode::CONSTANT, 0.7}),
       l2_pool(x, {{2, 3}, {2, 1}, {1, 1}, {1, 2}, true, true}), rms_norm(x, {}, {2, 0.1F}),
       reduce_mean(codes(), {2, 3}, {true, {0.05F, -4}}), argmax(x, {1, 2}, {.index_type = I32}),
       shift_left(indices({4}), indices({4})), dft(floats({3, 8, 2})),
       conv_transpose(x, random.floats({4, 3, 3, 3}), {}, {.stride = {2, 2}})});
  out(OverlapAdd{{2, 2}, {3, 2}, {1, 0}, {1, 2}, {1, 0}}, {floats({1, 4, 2, 3, 3})});

  const CameraFrame frame{.planes = {in({U8, {4, 6, 2}}, 0, 255)},
                          .format = {PixelFormat::YUYV, YuvMatrix::BT709, YuvRange::FULL, true}};
  const CropResize crops{.size = {5, 3},
                         .interpolation = Interpolation::NEAREST,
                         .sampling = CropSampling::HALF_PIXEL,
                         .letterbox = true,
                         .outside = 9,
                         .mean = {1, 2, 3},
                         .deviation = {50},
                         .type = I8,
                         .quantization = {0.1F, 2}};
  const Value rois = in({F32, {3, 5}}, 0, 1.9);
  out({resize(x, {.size = {5, 7},
                  .sampling = ResizeSampling::REGION,
                  .region = {0, -0.2F, 1, 0.8F},
                  .outside = 3}),
       grid_sample(x, in({F16, {2, 3, 3, 2}}),
                   {Interpolation::NEAREST, GridPadding::REFLECTION, true}),
       roi_align(codes(), rois, {{2, 3}, 2, 2, true, {0.2F, 1}, true}),
       roi_pool(x, rois, {{2, 1}, 3}), crop_resize(frame, crops)});

  const Value boxes = in({F32, {9, 4}}, 0, 1);
  out(TopK{2, 1, false}, {x});
  out(NonZero{}, {less(x, 0.5F)});
  out(
      BoxTransform{
          {2, 3, 4, 5}, 0.1F, {3, 3}, 2, true, BoxConvention::DETECTRON, BoxFormat::CENTER_SIZE},
      {boxes, floats({9, 8})});
  out(NonMaxSuppression{.iou_threshold = 0.1F,
                        .score_threshold = -0.5F,
                        .max_per_class = 3,
                        .first_class = 1,
                        .by_class = true},
      {boxes, floats({9, 3})});
  out(GenerateProposals{{20, 20}, 0.5F, 20, 5, 0.3F, 1, 2, BoxConvention::TORCHVISION},
      {floats({1, 2, 4, 4}), floats({1, 8, 4, 4}),
       Tensor({2, 4}, std::vector<float>{0, 0, 4, 4, 1, 1, 9, 6})});
  out(PriorBoxes{{30, 40}, {5}, {9}, {2}, false, true, {3, 4}, 0.25F, BoxFormat::CORNERS}, {x});
  out(SsdPostprocess{4, 0.2F, 0.3F, true, 2, 1, false, {1, 2, 3, 4}},
      {floats({1, 9, 4}), floats({1, 9, 3}), boxes});

  const Lookup lookup{[] {
                        std::vector<std::uint8_t> table(256);
                        std::iota(table.rbegin(), table.rend(), 0);
                        return table;
                      }(),
                      U8,
                      {0.5F, 7}};
  const Codes result{I8, {2, -3}, -100, 90};
  graph.hints().target = TargetHint::REFERENCE;
  out(QuantizedAveragePool{{{2, 3}}, {I8, {0.1F, 1}}}, {codes()});
  out(QuantizedSoftmax{1, {U8, {0.004F, 0}}}, {codes()});
  out({x + dequantize(random.tensor({I32, {6}, {0.5F, 4}}, -9, 9))});
  out(lookup, {codes()});
  out(QuantizedArithmetic{SUB, result}, {codes(), codes()});
  out(QuantizedConv{{.padding = {1, 1}}, {result, result, lookup}},
      {codes(), codes({4, 4, 3, 3}), codes()});
  out(QuantizedMatMul{true, {result}}, {codes({3, 5}), codes({4, 5})});

  const std::multiset<std::string> types = round_trip();
  for (const auto& [type, translator] : onnx::own_translators()) {
    const bool is_function = type.starts_with("ai.weft.Linear") || type == "ai.weft.Silu";
    EXPECT_TRUE(is_function || !type.starts_with("ai.weft.") || types.contains(type)) << type;
  }
}

}  // namespace
}  // namespace weft::test
