// Rates count the operations of the direct method, so Winograd can pass 100% of the ceiling.
#include <weft/operators/conv.hpp>
#include <weft/operators/matmul.hpp>
#include <weft/operators/quantized.hpp>

#include "benchmarks/support/case.hpp"
#include "compute/message.hpp"

namespace weft::bench {
namespace {

// A square convolution with bias, ReLU and "same" padding, channels last.
struct Layer {
  std::int64_t map;
  std::int64_t channels;
  std::int64_t filters;
  std::int64_t size = 1;
  std::int64_t stride = 1;
  std::int64_t groups = 1;
  bool residual = false;
  bool planar = false;  // The input is NCHW.
};

std::string name_of(const Layer& layer) {
  std::string name = message("{0}x{0}", layer.size);
  if (layer.stride > 1) name += message("s{}", layer.stride);
  name += message("_{0}x{0}_{1}to{2}", layer.map, layer.channels, layer.filters);
  if (layer.groups > 1) name += message("_g{}", layer.groups);
  if (layer.residual) name += "_residual";
  if (layer.planar) name += "_nchw";
  return name;
}

Conv conv_of(const Layer& layer) {
  return {.stride = {layer.stride, layer.stride},
          .padding = {layer.size / 2, layer.size / 2},
          .groups = layer.groups};
}

Case conv_case(const std::string& family, const Layer& layer) {
  Conv conv = conv_of(layer);
  conv.epilogue = {layer.residual, Elementwise::of(ElementOp::RELU)};
  const auto inputs = [=](Random& random) {
    const TensorInfo x{DataType::F32, {1, layer.channels, layer.map, layer.map}};
    const std::int64_t map = (layer.map - 1) / layer.stride + 1;
    std::vector<Tensor> tensors{
        random.tensor(layer.planar ? x : x.channels_last()),
        random.floats({layer.filters, layer.channels / layer.groups, layer.size, layer.size}),
        random.floats({layer.filters})};
    const TensorInfo output{DataType::F32, {1, layer.filters, map, map}};
    if (layer.residual) tensors.push_back(random.tensor(output.channels_last()));
    return tensors;
  };
  return {family + "/" + name_of(layer),
          conv,
          inputs,
          Bound::ARITHMETIC,
          {{1, 2}, &TensorInfo::channels_last}};
}

Case linear_case(const std::string& family, std::int64_t rows, std::int64_t depth,
                 std::int64_t columns) {
  const auto inputs = [=](Random& random) {
    return std::vector{random.floats({rows, depth}), random.floats({columns, depth}),
                       random.floats({columns})};
  };
  return {message("{}/linear_{}x{}to{}", family, rows, depth, columns),
          MatMul{true},
          inputs,
          rows == 1 ? Bound::READ : Bound::ARITHMETIC,
          {{1, 2}}};
}

// The upper half of a bell whose largest values are five deviations out, as calibration leaves it.
void as_after_relu(const Tensor& codes, Random& random) {
  for (std::byte& code : test::footprint_of(codes)) {
    const double bell = random.real(-51, 51) + random.real(-51, 51) + random.real(-51, 51);
    code = static_cast<std::byte>(static_cast<int>(std::max(bell, 0.0)) - 128);
  }
}

// The same shapes and layouts in signed codes, with scales that keep most results in range. A
// `uniform` input is the worst case for kernels that expect small codes.
template <class Op>
Case in_codes(Case product, Op op, bool residual = false, bool uniform = false) {
  const Codes codes{DataType::I8, {2000.0F, -128}};
  op.epilogue = {codes, residual ? std::optional(codes) : std::nullopt};
  product.name = "int8/" + product.name + (uniform ? "_uniform" : "");
  product.op = op;
  product.inputs = [reals = product.inputs, uniform](Random& random) {
    std::vector<Tensor> tensors = reals(random);
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      const TensorInfo& real = tensors[i].info;
      const TensorInfo info = i == 2 ? TensorInfo(DataType::I32, real.shape)
                                     : TensorInfo(DataType::I8, real.shape,
                                                  {i == 3 ? 2000.0F : 1.0F, i == 1 ? 0 : -128});
      tensors[i] = random.tensor(info.with_strides(real.strides), -128, 127);
    }
    if (!uniform) as_after_relu(tensors[0], random);
    return tensors;
  };
  if (product.bound == Bound::ARITHMETIC) product.bound = Bound::CODES;
  return product;
}

// Half of the inputs are zero, as after a ReLU. The rate still counts every weight.
Case after_relu(Case linear) {
  linear.name += "_after_relu";
  linear.inputs = [dense = linear.inputs](Random& random) {
    std::vector<Tensor> tensors = dense(random);
    for (float& value : tensors[0].elements<float>()) value = value > 0 ? value : 0;
    return tensors;
  };
  return linear;
}

// Both factors arrive at run time.
Case matmul_case(std::int64_t batch, std::int64_t rows, std::int64_t depth, std::int64_t columns) {
  const auto inputs = [=](Random& random) {
    return std::vector{random.floats({batch, rows, depth}), random.floats({batch, depth, columns})};
  };
  return {message("matmul/{}x{}x{}x{}", batch, rows, depth, columns), MatMul{}, inputs,
          rows == 1 ? Bound::READ : Bound::ARITHMETIC};
}

std::vector<Layer> resnet50_layers() {
  std::vector<Layer> layers{
      {.map = 224, .channels = 3, .filters = 64, .size = 7, .stride = 2, .planar = true},
      {56, 64, 64},
      {56, 64, 256}};
  for (std::int64_t map = 56, width = 64; map >= 7; map /= 2, width *= 2) {
    if (map < 56) {
      layers.push_back({2 * map, 2 * width, width});
      layers.push_back({2 * map, width, width, 3, 2});
      layers.push_back({2 * map, 2 * width, 4 * width, 1, 2});
    }
    layers.push_back({map, 4 * width, width});
    layers.push_back({map, width, width, 3});
    layers.push_back({.map = map, .channels = width, .filters = 4 * width, .residual = true});
  }
  return layers;
}

Layer depthwise(std::int64_t map, std::int64_t channels, std::int64_t size,
                std::int64_t stride = 1) {
  return {map, channels, channels, size, stride, channels};
}

}  // namespace

std::vector<Case> cases() {
  std::vector<Case> all;
  const auto add = [&](const std::string& family, const std::vector<Layer>& layers) {
    for (const Layer& layer : layers) {
      all.push_back(conv_case(family, layer));
      all.push_back(in_codes(all.back(), QuantizedConv{conv_of(layer)}, layer.residual));
    }
  };
  add("baseline", {{28, 128, 512}, {28, 128, 128, 3}, {224, 3, 32, 3, 2}, depthwise(56, 144, 3)});
  add("resnet50", resnet50_layers());
  all.push_back(in_codes(conv_case("awkward", {28, 512, 128}), QuantizedConv{}, false, true));
  all.push_back(linear_case("resnet50", 1, 2048, 1000));
  all.push_back(in_codes(all.back(), QuantizedMatMul{true}));
  add("alexnet",
      {{.map = 220, .channels = 3, .filters = 96, .size = 11, .stride = 4, .planar = true},
       {27, 96, 256, 5, 1, 2},
       {13, 256, 384, 3},
       {13, 384, 384, 3, 1, 2},
       {13, 384, 256, 3, 1, 2}});
  all.push_back(linear_case("alexnet", 1, 9216, 4096));
  all.push_back(after_relu(linear_case("alexnet", 1, 9216, 4096)));
  all.push_back(linear_case("alexnet", 1, 4096, 4096));
  all.push_back(linear_case("alexnet", 1, 4096, 1000));
  add("depthwise", {depthwise(112, 32, 3),
                    depthwise(112, 96, 3, 2),
                    depthwise(14, 576, 3),
                    depthwise(7, 960, 3),
                    depthwise(28, 240, 5),
                    depthwise(56, 144, 5, 2),
                    depthwise(28, 192, 7),
                    {28, 32, 64, 3, 1, 32}});
  add("mobile", {{.map = 224, .channels = 3, .filters = 32, .size = 3, .stride = 2, .planar = true},
                 {112, 32, 16},
                 {112, 16, 96},
                 {56, 144, 24},
                 {28, 58, 58},
                 {14, 96, 576}});
  add("awkward",
      {{5, 7, 9, 3}, {37, 53, 101}, {37, 53, 101, 3}, {28, 256, 256, 3, 1, 32}, {224, 64, 64, 3}});
  all.push_back(linear_case("transformer", 197, 768, 3072));
  all.push_back(in_codes(all.back(), QuantizedMatMul{true}));
  all.push_back(linear_case("transformer", 8, 768, 3072));
  all.push_back(linear_case("small", 1, 256, 200));
  all.push_back(matmul_case(12, 197, 64, 197));
  all.push_back(matmul_case(1, 512, 512, 512));
  all.push_back(matmul_case(1, 1, 2048, 2048));
  all.push_back(matmul_case(1, 17, 19, 23));
  return all;
}

}  // namespace weft::bench
