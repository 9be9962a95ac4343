#include "benchmarks/peers/builders.hpp"

namespace weft::peers {
namespace {

Value codes(const Value& reals, const Attributes& a) {
  return quantize(reals, DataType::U8,
                  {a.real("scale"), static_cast<std::int32_t>(a.integer("zero_point"))});
}

// Any inputs between the first and the last are for the peer.
Builders::mapped_type of_reals(Value (*function)(const Inputs&, const Attributes&)) {
  return [=](const Inputs& in, const Attributes& a) -> Outputs {
    return {codes(function({dequantize(in.front()), dequantize(in.back())}, a), a)};
  };
}

// From [N, H, W, C] to the same.
Builders::mapped_type of_images(Value (*function)(const Value&, const Attributes&)) {
  return [=](const Inputs& in, const Attributes& a) -> Outputs {
    const Value y = function(transpose(dequantize(in[0]), {0, 3, 1, 2}), a);
    return {codes(transpose(y, {0, 2, 3, 1}), a)};
  };
}

PoolOptions windows(const Attributes& a) {
  return {a.dims("kernel_shape"), a.dims("strides"), a.dims("pads")};
}

}  // namespace

Builders builders() {
  using In = const Inputs&;
  using X = const Value&;
  using A = const Attributes&;
  return {{"QuantizeLinear", [](In in, A a) -> Outputs { return {codes(in[0], a)}; }},
          {"DequantizeLinear", [](In in, A) -> Outputs { return {dequantize(in[0])}; }},
          {"QLinearAdd", of_reals([](In in, A) { return in[0] + in[1]; })},
          {"QLinearMul", of_reals([](In in, A) { return in[0] * in[1]; })},
          {"QLinearSigmoid", of_reals([](In in, A) { return sigmoid(in[0]); })},
          {"QLinearSoftmax", of_reals([](In in, A) { return softmax(in[0]); })},
          {"NhwcMaxPool", of_images([](X x, A a) { return max_pool(x, windows(a)); })},
          {"QLinearAveragePool", of_images([](X x, A a) { return average_pool(x, windows(a)); })},
          {"QLinearGlobalAveragePool", of_images([](X x, A) { return global_average_pool(x); })},
          {"Resize", of_images([](X x, A) { return resize(x, {.scales = {2, 2}}); })}};
}

}  // namespace weft::peers
