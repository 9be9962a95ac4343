// An operator of your own, with a CPU and an OpenCL function, through the installed headers alone:
//   c++ -std=c++20 custom_operator.cpp $(pkg-config --cflags --libs --static weft)
#include <algorithm>
#include <iostream>

#include <weft/opencl_kernel.hpp>
#include <weft/weft.hpp>

namespace {

using namespace weft;

// Soft shrinkage: moves each element towards zero by a threshold, and no further.
class CpuShrink final : public IFunction {
 public:
  CpuShrink(std::int64_t count, float threshold) : count_(count), threshold_(threshold) {}

  void run(const Invocation& call) override {
    constexpr std::int64_t kPiece = 1 << 14;
    const float* x = call.inputs[0].as<const float>();
    float* y = call.outputs[0].as<float>();
    call.threads->parallel_for((count_ + kPiece - 1) / kPiece, [&](std::int64_t piece, int) {
      for (std::int64_t i = piece * kPiece; i < std::min(count_, (piece + 1) * kPiece); ++i) {
        y[i] = x[i] - std::clamp(x[i], -threshold_, threshold_);
      }
    });
  }

 private:
  std::int64_t count_;
  float threshold_;
};

constexpr std::string_view kShrinkSource = R"(
  __kernel void shrink(TENSOR(const float, x), TENSOR(float, y), long count, float threshold) {
    OPEN(x);
    OPEN(y);
    const long i = get_global_id(0);
    if (i < count) y[i] = x[i] - clamp(x[i], -threshold, threshold);
  })";

class OpenClShrink final : public IFunction {
 public:
  OpenClShrink(const opencl::Device& device, std::int64_t count, float threshold)
      : kernel_(device, {kShrinkSource}, "shrink"), count_(count), threshold_(threshold) {}

  void run(const Invocation& call) override {
    const auto grid = opencl::Grid::linear(count_, std::min<std::int64_t>(64, kernel_.max_group()));
    kernel_.launch(call, grid, call.inputs[0], call.outputs[0], count_, threshold_);
  }

 private:
  opencl::Kernel kernel_;
  std::int64_t count_;
  float threshold_;
};

class Shrink final : public INode {
 public:
  explicit Shrink(float threshold) : threshold_(threshold) {}

  Description describe() const override { return {"shrink", std::to_string(threshold_)}; }
  std::unique_ptr<INode> clone() const override { return std::make_unique<Shrink>(*this); }

  std::vector<TensorInfo> infer_outputs(Operands inputs) const override {
    if (inputs.size() != 1 || inputs[0].type != DataType::F32)
      throw Error("expected one f32 input");
    return {inputs[0]};
  }

  // Any dense layout will do, if input and output share it. The plan copies where they do not.
  Selection select_kernel(const GraphContext& /*context*/, const GraphHints& hints,
                          Signature signature) const override {
    if (hints.target == TargetHint::REFERENCE) return {.refusal = "shrink has no reference"};
    Operand& x = signature.inputs[0];
    signature.outputs[0] = x.in_order(x.axis_order());
    x.lay_out_as(signature.outputs[0]);
    return {.kernel = "my shrink", .signature = signature};
  }

  std::unique_ptr<IFunction> instantiate_node(const GraphContext& context, const GraphHints& hints,
                                              const Signature& signature) const override {
    const std::int64_t count = signature.outputs[0].count();
    if (hints.target == TargetHint::CPU) return std::make_unique<CpuShrink>(count, threshold_);
    return std::make_unique<OpenClShrink>(*context.opencl_device(), count, threshold_);
  }

 private:
  float threshold_;
};

Value shrink(const Value& x, float threshold) {
  return add_node(std::make_unique<Shrink>(threshold), {x}).front();
}

}  // namespace

int main() {
  Graph graph;
  Value x = graph.input("x", {5});
  x = shrink(x, 1).named("first").on(TargetHint::CPU);
  x = shrink(x * 2.0F, 1).named("second").on(TargetHint::OPENCL);
  graph.output("y", x);

  Session session{compile(graph)};
  std::vector<float> y(5);
  session.run({{"x", std::vector<float>{-4, -1, 0, 2, 3}}}, {{"y", y}});
  std::cout << session.plan() << "y =";
  for (const float value : y) std::cout << ' ' << value;
  std::cout << '\n';
}
