#include <algorithm>
#include <cstring>

#include <weft/operators/reduce.hpp>

#include "benchmarks/support/case.hpp"
#include "compute/message.hpp"

namespace weft::bench {
namespace {

using enum DataType;
using enum Reduction;

// Random values that repeat after a prime count, since making hundreds of MiB of them is slow.
Tensor periodic(Random& random, Reduction kind, const TensorInfo& info) {
  constexpr std::int64_t kPeriod = 262'147;
  const TensorInfo once(info.type, {std::min(kPeriod, info.count())});
  const Tensor period = !is_float(info.type) ? random.bits(once)
                        : kind == PRODUCT    ? random.tensor(once, 0.999, 1.001)
                                             : random.tensor(once, -0.5, 1);
  Tensor tensor(info);
  for (std::size_t at = 0; at < info.bytes(); at += once.bytes()) {
    std::memcpy(static_cast<char*>(tensor.data) + at, period.data,
                std::min(once.bytes(), info.bytes() - at));
  }
  return tensor;
}

std::string joined(const Dims& dims, const char* separator) {
  std::string text;
  for (const std::int64_t value : dims)
    text += (text.empty() ? "" : separator) + std::to_string(value);
  return text.empty() ? "all" : text;
}

// The output keeps the reduced axes, and the input's axis order.
Case reduction(const std::string& name, Reduction kind, const TensorInfo& info, const Dims& axes) {
  const auto like_input = [=](const TensorInfo& output) {
    return output.in_order(info.axis_order());
  };
  return {.name = name,
          .op = Reduce{kind, axes, true},
          .inputs = [=](Random& random) { return std::vector{periodic(random, kind, info)}; },
          .bound = Bound::READ,
          .offer = {.output_layout = like_input},
          .tolerance = info.type == F16 ? 1e-3 : 1e-4};
}

// Named like "1MiB/argmax/f32/64x64x64/axes_0_2".
void add(std::vector<Case>& all, const std::string& group, const std::vector<Reduction>& kinds,
         const TensorInfo& info, const std::vector<Dims>& axis_sets) {
  for (const Reduction kind : kinds) {
    for (const Dims& axes : axis_sets) {
      const std::string name = message("{}/{}/{}/{}/axes_{}", group, describe(Reduce{kind}).type,
                                       info.type, joined(info.shape, "x"), joined(axes, "_"));
      all.push_back(reduction(name, kind, info, axes));
    }
  }
}

// Most rows of random codes hold a zero, which spares a product the rest of its work.
Case product_without_zeros(const std::string& group, const TensorInfo& info) {
  const std::string name =
      message("{}/product_without_zeros/{}/{}/axes_1", group, info.type, joined(info.shape, "x"));
  Case product = reduction(name, PRODUCT, info, {1});
  product.inputs = [=](Random& random) {
    const Tensor codes = periodic(random, PRODUCT, info);
    const auto zero = static_cast<std::int8_t>(info.quantization.zero_point());
    std::ranges::replace(codes.elements<std::int8_t>(), zero, static_cast<std::int8_t>(zero + 1));
    return std::vector{codes};
  };
  return product;
}

// Tensors of about `mebibytes`, along each axis.
void add_size(std::vector<Case>& all, std::int64_t mebibytes) {
  const std::string group = message("{}MiB", mebibytes);
  const auto sized = [&](DataType type, Shape shape) {
    shape[0] = (mebibytes << 20) / static_cast<std::int64_t>(TensorInfo(type, shape).bytes());
    return TensorInfo(type, shape, size_of(type) == 1 ? Quantization(0.1F, 3) : Quantization());
  };
  const std::vector<Dims> each_axis = {{0}, {1}, {2}, {}};
  add(all, group, {SUM, MAX, ARGMAX}, sized(F32, {1, 64, 64}), each_axis);
  add(all, group, {SUM, MAX, ARGMAX}, sized(F32, {1, 61, 49}), {{0}, {1}, {2}});
  add(all, group, {MEAN, ARGMAX}, sized(F32, {1, 1001}), {{0}, {1}});
  add(all, group, {MEAN, MAX}, sized(F32, {1, 224, 3}), {{0, 1}, {1}, {2}});
  add(all, group, {SUM}, sized(F32, {1, 64, 64}), {{0, 2}});
  for (const int length : {7, 21}) {
    for (const DataType type : {F32, I8})
      add(all, group, {SUM, ARGMAX}, sized(type, {1, length}), {{1}});
  }
  add(all, group, {PRODUCT, SUM_SQUARES}, sized(F32, {1, 1001}), {{0}, {1}});
  for (const DataType type : {F16, I32, I8}) {
    add(all, group, {MEAN, MAX, ARGMAX}, sized(type, {1, 1001}), {{0}, {1}, {}});
  }
  add(all, group, {PRODUCT, SUM_SQUARES}, sized(I8, {1, 1001}), {{0}, {1}});
  all.push_back(product_without_zeros(group, sized(I8, {1, 1001})));
}

// Enough to fill a large GPU, in both layouts.
void add_huge(std::vector<Case>& all) {
  for (const bool channels_last : {false, true}) {
    const std::string group = channels_last ? "512MiB_nhwc" : "512MiB_nchw";
    const auto laid_out = [&](const TensorInfo& info) {
      return channels_last ? info.channels_last() : info;
    };
    add(all, group, {SUM, ARGMAX}, laid_out({F32, {32, 64, 256, 256}}), {{0}, {1}, {2}, {3}});
    add(all, group, {MEAN, MAX}, laid_out({F32, {32, 64, 256, 256}}), {{2, 3}, {}});
    add(all, group, {SUM}, laid_out({F32, {34, 61, 255, 255}}), {{1}, {3}, {2, 3}});
    add(all, group, {MEAN, ARGMAX}, laid_out({F16, {64, 64, 256, 256}}), {{1}});
    add(all, group, {MEAN, ARGMAX}, laid_out({I8, {128, 64, 256, 256}}), {{1}});
  }
}

}  // namespace

std::vector<Case> cases() {
  const TensorInfo cube(F32, {64, 64, 64});
  std::vector<Case> all = {reduction("baseline/sum_last_axis", SUM, cube, {2}),
                           reduction("baseline/sum_first_axis", SUM, cube, {0}),
                           reduction("baseline/argmax_last_axis", ARGMAX, cube, {2}),
                           reduction("baseline/argmax_first_axis", ARGMAX, cube, {0})};
  add(all, "4KiB", {SUM, ARGMAX}, {F32, {4, 16, 16}}, {{0}, {1}, {2}, {}});
  for (const int mebibytes : {1, 8, 128}) add_size(all, mebibytes);
  add_huge(all);
  return all;
}

}  // namespace weft::bench
