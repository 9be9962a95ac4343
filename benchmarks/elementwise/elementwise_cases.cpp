#include <weft/operators/elementwise.hpp>
#include <weft/operators/typed.hpp>

#include "benchmarks/support/case.hpp"

namespace weft::bench {
namespace {

using enum ElementOp;

// The first shape is the output's; tensors of four axes lie channels last if asked.
Case chain_case(const std::string& name, const Elementwise& chain, const std::vector<Shape>& shapes,
                bool channels_last = false, DataType type = DataType::F32) {
  const auto layout = [=](const TensorInfo& info) {
    return channels_last && info.rank() == 4 ? info.channels_last() : info;
  };
  const auto inputs = [=](Random& random) {
    std::vector<Tensor> tensors;
    tensors.reserve(shapes.size());
    for (const Shape& shape : shapes)
      tensors.push_back(random.tensor(layout({type, shape}), -4, 4));
    return tensors;
  };
  return {name + "/" + to_string(TensorInfo(type, shapes[0])) + (channels_last ? "/nhwc" : ""),
          chain,
          inputs,
          Bound::COPY,
          {.output_layout = layout},
          type == DataType::F32 ? 1e-5 : 1e-3};
}

Case quantize_case(const Shape& shape) {
  const auto inputs = [=](Random& random) {
    return std::vector{random.floats(shape), test::tensor_of({DataType::F32, {}}, {0.01}),
                       test::tensor_of({DataType::U8, {}}, {128})};
  };
  return {"quantize/" + to_string(shape), TypedElementwise{TypedOp::QUANTIZE, DataType::U8}, inputs,
          Bound::COPY};
}

Case mask_case(const Shape& scores) {
  const auto inputs = [=](Random& random) {
    return std::vector{random.tensor({DataType::BOOL, scores.slice(2, 4)}), random.floats(scores),
                       random.floats({})};
  };
  return {"where/" + to_string(scores), TypedElementwise{TypedOp::WHERE}, inputs, Bound::COPY};
}

}  // namespace

std::vector<Case> cases() {
  const Elementwise add = Elementwise::of(ADD);
  const Elementwise add_relu{2, {{ADD, 0, 1}, {RELU, 2}}};
  const Elementwise gate{2, {{SIGMOID, 1}, {MUL, 0, 2}}};
  const Shape small{1, 64, 7, 7};
  const Shape medium{1, 64, 56, 56};
  const Shape huge{32, 256, 56, 56};

  std::vector<Case> all{quantize_case(medium), mask_case({1, 12, 197, 197})};
  for (const Shape& shape : {small, medium, huge}) {
    all.push_back(chain_case("relu", Elementwise::of(RELU), {shape}));
    all.push_back(chain_case("add", add, {shape, shape}));
    all.push_back(chain_case("add_relu", add_relu, {shape, shape}));
    all.push_back(chain_case("add", add, {shape, shape}, false, DataType::F16));
    all.push_back(chain_case("silu", Elementwise::of(SILU), {shape}));
  }
  for (const ElementOp op : {EXP, LOG, TANH, GELU, HARD_SWISH, SOFTPLUS}) {
    all.push_back(chain_case(describe(Elementwise::of(op)).type, Elementwise::of(op), {medium}));
  }
  for (const Shape& shape : {Shape{1, 3, 224, 224}, Shape{1, 1151, 7, 7}, medium, huge}) {
    for (const bool channels_last : {false, true}) {
      all.push_back(chain_case("gate", gate, {shape, {shape[0], shape[1], 1, 1}}, channels_last));
    }
  }
  return all;
}

}  // namespace weft::bench
