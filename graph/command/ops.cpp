// Which types each target takes, found by compiling a small sample of each operator.
#include <algorithm>
#include <iostream>

#include <weft/weft.hpp>

#include "compute/join.hpp"
#include "compute/message.hpp"
#include "graph/command/commands.hpp"
#include "graph/plan/make_schedule.hpp"
#include "graph/stow.hpp"

namespace weft::command {
namespace {

// Makes the inputs of one sample.
class Inputs {
 public:
  explicit Inputs(DataType type) : type_(type) {}

  // In the type on trial.
  Value operator()(const Shape& shape = {4, 4, 4, 4}) { return of(type_, shape); }
  // The same, quantised if it is a narrow integer.
  Value codes(const Shape& shape = {4, 4, 4, 4}) {
    const bool narrow = !is_float(type_) && size_of(type_) <= 2 && type_ != DataType::BOOL;
    return of(type_, shape, narrow ? Quantization(0.125F, 0) : Quantization());
  }
  // The reals of such codes, and back.
  Value reals() { return dequantize(codes()); }
  Value quantized(const Value& x) const { return quantize(x, type_, {0.25F, 0}); }
  Value of(DataType type, const Shape& shape, const Quantization& quantization = {}) {
    return graph.input_like(std::to_string(count_++), {type, shape, quantization});
  }
  Value floats(const Shape& shape) { return of(DataType::F32, shape); }
  Value indices(const Shape& shape) { return of(DataType::I32, shape); }
  DataType type() const { return type_; }

  Graph graph;

 private:
  DataType type_;
  int count_ = 0;
};

struct Sample {
  const char* names;
  Value (*build)(Inputs&);
  bool in_integers = false;  // Whether a type counts only if no step gives floats.
};

std::vector<Sample> samples() {
  using In = Inputs&;
  return {
      {"conv", [](In in) { return conv(in(), in()); }},
      {"linear, matmul", [](In in) { return matmul(in(), in()); }},
      {"conv_transpose", [](In in) { return conv_transpose(in(), in(), {}, {.stride = {2, 2}}); }},
      {"conv_integer, matmul_integer", [](In in) { return matmul_integer(in(), in()); }},
      {"rnn, gru, lstm",
       [](In in) { return rnn(in({1, 1, 4}), {in({4, 4}), in({4, 4})}).outputs; }},
      {"attention", [](In in) { return attention(in(), in(), in()); }},
      {"dft", [](In in) { return dft(in({4, 2})); }},
      {"activations, exp, log, sqrt", [](In in) { return sigmoid(in()); }},
      {"add, sub, mul, div, minimum, maximum", [](In in) { return in() + in(); }},
      {"comparisons", [](In in) { return less(in(), in()); }},
      {"where", [](In in) { return where(in.of(DataType::BOOL, {4}), in(), in()); }},
      {"cast",
       [](In in) {
         return cast(in(), in.type() == DataType::F32 ? DataType::I32 : DataType::F32);
       }},
      {"quantize", [](In in) { return quantize(in.floats({4}), in.type(), {1, 0}); }},
      {"quantised conv, linear, matmul",
       [](In in) { return in.quantized(conv(in.reals(), in.reals())); }, true},
      {"quantised add, sub, mul, activations",
       [](In in) { return in.quantized(tanh(dequantize(in.quantized(in.reals() + in.reals())))); },
       true},
      {"quantised average_pool",
       [](In in) { return in.quantized(average_pool(in.reals(), {.window = {2, 2}})); }, true},
      {"quantised softmax", [](In in) { return in.quantized(softmax(in.reals())); }, true},
      {"max_pool", [](In in) { return max_pool(in(), {.window = {2, 2}}); }},
      {"average_pool, l2_pool", [](In in) { return average_pool(in(), {.window = {2, 2}}); }},
      {"softmax, log_softmax", [](In in) { return softmax(in()); }},
      {"lrn", [](In in) { return lrn(in()); }},
      {"layer, rms, instance, group and l2 norms", [](In in) { return layer_norm(in(), in({4})); }},
      {"batch_norm", [](In in) { return batch_norm(in(), in({4}), in({4}), in({4}), in({4})); }},
      {"reductions, argmin, argmax", [](In in) { return reduce_sum(in(), {1}); }},
      {"rearrangements", [](In in) { return depth_to_space(in(), 2); }},
      {"gathers", [](In in) { return gather(in(), in.indices({2}), 0); }},
      {"resize", [](In in) { return resize(in(), {.size = {2, 2}}); }},
      {"grid_sample", [](In in) { return grid_sample(in(), in({4, 2, 2, 2})); }},
      {"crop_resize", [](In in) { return crop_resize(in(), {.size = {2, 2}}); }},
      {"roi_align",
       [](In in) { return roi_align(in.codes(), in.floats({1, 5}), {.size = {2, 2}}); }},
      {"roi_pool", [](In in) { return roi_pool(in.codes(), in.floats({1, 5}), {.size = {2, 2}}); }},
      {"box_transform",
       [](In in) {
         const Value deltas =
             in.type() == DataType::U16 ? in.of(DataType::U8, {1, 4}, {1, 0}) : in({1, 4});
         return box_transform(in.codes({1, 4}), deltas);
       }},
      {"top_k", [](In in) { return top_k(in(), {.k = 2}).values; }},
      {"non_zero", [](In in) { return non_zero(in()).indices; }},
      {"non_max_suppression",
       [](In in) { return non_max_suppression(in.codes({2, 4}), in.floats({2})).boxes; }},
      {"generate_proposals",
       [](In in) {
         return generate_proposals(in.codes({1, 1, 2, 2}), in.codes({1, 4, 2, 2}),
                                   in.floats({1, 4}), {.image = {8, 8}})
             .rois;
       }},
      {"ssd_postprocess",
       [](In in) {
         return ssd_postprocess(in.codes({1, 2, 4}), in.codes({1, 2, 3}), in.floats({2, 4})).boxes;
       }},
  };
}

bool has_floats(const Model& model) {
  const Network network = unstowed(ModelState::of(model)->declared->network);
  return std::ranges::any_of(network.nodes, [&](const NodeRecord& record) {
    return is_float(network.values[record.outputs[0]].type);
  });
}

std::string types_of(const Sample& sample, const GraphContext& context) {
  std::vector<std::string> types;
  for (int index = 0; index <= static_cast<int>(DataType::BOOL); ++index) {
    Inputs inputs(static_cast<DataType>(index));
    try {
      inputs.graph.output("y", sample.build(inputs));
      const Model model = compile(inputs.graph, context, {.strict = true});
      if (!sample.in_integers || !has_floats(model)) types.push_back(to_string(inputs.type()));
    } catch (const Error&) {
      continue;
    }
  }
  if (std::ssize(types) > static_cast<int>(DataType::BOOL)) return "all";
  return types.empty() ? "none" : join(types, " ");
}

}  // namespace

void ops(const Options& options) {
  const GraphContext cpu{{.target = TargetHint::CPU, .threads = 1}};
  const GraphContext opencl{{.target = TargetHint::OPENCL, .threads = 1, .device = options.device}};
  std::cout << "| Operator | CPU | OpenCL |\n|---|---|---|\n";
  for (const Sample& sample : samples()) {
    std::cout << message("| {} | {} | {} |\n", sample.names, types_of(sample, cpu),
                         types_of(sample, opencl));
  }
}

}  // namespace weft::command
