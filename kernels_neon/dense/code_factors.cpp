#include "kernels_neon/dense/code_factors.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>

#include "compute/message.hpp"
#include "compute/quantized/codes.hpp"
#include "kernels_neon/dense/narrow_panel.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/extensions.hpp"

namespace weft::cpu {
namespace {

constexpr Code kSignBit = 0x80;

// Activations crowd around their zero point, which a ReLU puts at the least code. Splitting rows
// pays if that is this near to the least code or to the middle one, and the rows are this deep.
// Measured on an AMD Zen 3.
constexpr int kNear = 12;
constexpr std::int64_t kLeastSplitDepth = 48;
// Fewer channels are likely to be an image's, whose codes are not small.
constexpr std::int64_t kLeastSplitChannels = 8;
// Below this, adding up the halves costs more than they save. Measured on a Zen 5.
constexpr std::int64_t kLeastHalvesDepth = 48;

Centring centring_of(const TensorInfo& codes, std::int64_t channel) {
  const Code flip = codes.type == DataType::I8 ? kSignBit : 0;
  return {flip, static_cast<Code>(zero_point_of(codes, channel) + flip)};
}

template <class Element>
void pack(const Panel<Code>& panel, const NarrowKernels<Code>& kernels,
          const CentredWeights& weights, int row_zero) {
  const NarrowPanel<Element> packed(panel, kernels.dot, kernels.gemm.lanes);
  for (std::int64_t column = 0; column < panel.width; ++column) {
    std::uint32_t sum = 0;
    if (column < panel.weights.columns) {
      packed.write(panel, column,
                   [&sum, centring = weights.of(panel.first_filter + column)](Code code) {
                     sum += centred(code, centring);
                     return static_cast<Element>(centred(code, centring));
                   });
    }
    const std::uint32_t note = sum * -row_zero;
    std::memcpy(panel.to + panel.depth * panel.width + column, &note, sizeof note);
  }
  if (!kernels.dot.has_unsigned_weights) return;
  for (Code& weight :
       std::span(reinterpret_cast<Code*>(panel.to), panel.depth * panel.width * sizeof(float)))
    weight ^= kSignBit;
}

// See `DepthwiseBand`.
void pack_as_floats(const Panel<Code>& panel, const CentredWeights& weights, Centring input) {
  const NarrowPanel<float> packed(panel, {"f32", sizeof(float), 1}, 1);
  const float scale = 1 / depthwise_unit(input);
  float* const sums = panel.to + panel.depth * panel.width;
  std::fill_n(sums, panel.width, 0.0F);
  for (std::int64_t column = 0; column < panel.weights.columns; ++column) {
    packed.write(panel, column, [&, centring = weights.of(panel.first_filter + column)](Code code) {
      const float weight = static_cast<float>(centred(code, centring)) * scale;
      sums[column] += weight;
      return weight;
    });
  }
}

std::optional<NarrowKernels<Code>> by_halves(const RowShape& rows, const Device& device) {
  if constexpr (is_built(Isa::AVX512, Extension::VNNI)) {
    if (device.isa != Isa::AVX512 || !device.has(Extension::VNNI)) return std::nullopt;
    const auto [product, most_columns] =
        extended_kernels_for<HalvesKernels, Isa::AVX512, Extension::VNNI>();
    if (rows.count > 1 && rows.columns <= most_columns &&
        rows.channels % product.dot.elements == 0 && rows.channels * rows.taps >= kLeastHalvesDepth)
      return product;
  }
  return std::nullopt;
}

struct Lightness {
  bool is_light;

  static std::size_t bytes() { return 0; }
};

// As where they are quantised to seven bits.
bool are_light(const Operand& weights) {
  if (!weights.constant) return false;
  const auto weigh = [centring = centring_of(weights, 0)](const Tensor& tensor) {
    const Tensor dense = tensor.info.is_dense() ? tensor : Tensor::copy_of(tensor);
    return Lightness{std::ranges::all_of(
        std::span(static_cast<const Code*>(dense.data), dense.info.count()), [&](Code code) {
          return std::abs(centred(code, centring)) <= LightKernels::kLargestWeight;
        })};
  };
  return weights.constant->packed<Lightness>(message("lightness of {}", weights.type), weigh)
      ->is_light;
}

}  // namespace

Centring centring_of(const TensorInfo& codes) { return centring_of(codes, 0); }

CentredWeights::CentredWeights(const TensorInfo& weights)
    : filters_(std::max<std::size_t>(weights.quantization.channels(), 1)) {
  for (std::int64_t filter = 0; filter < std::ssize(filters_); ++filter)
    filters_[filter] = centring_of(weights, filter);
}

bool CentredWeights::fit_bytes() const {
  return std::ranges::all_of(filters_, [](Centring filter) { return filter.zero == kSignBit; });
}

NarrowKernels<Code> code_kernels(Operands inputs, const RowShape& rows, const Device& device) {
  using enum Extension;
  using Kernels = NarrowKernels<Code>;
  if (!CentredWeights(inputs[1]).fit_bytes()) return kernels<Kernels>(device.isa);
  if (const auto bytes = first_extended_kernels<Kernels, I8MM, DOTPROD, VNNI>(device))
    return by_halves(rows, device).value_or(*bytes);
  const SplitKernels split = kernels<SplitKernels>(device.isa);
  const bool may_split = split.near_least.splitting.split != nullptr &&
                         rows.channels >= kLeastSplitChannels &&
                         rows.channels * rows.taps >= kLeastSplitDepth;
  const int zero = centring_of(inputs[0]).zero;
  const bool is_near_least = may_split && zero <= kNear;
  // Plain integers do not say where their zero is, and may lie anywhere.
  if (is_near_least && inputs[0].quantization) return split.near_least;
  const Kernels light = kernels<LightKernels>(device.isa).product;
  if (light.convert != nullptr && rows.count > 1 && are_light(inputs[1])) return light;
  if (may_split && std::abs(zero - kSignBit) <= kNear) return split.near_middle;
  // A single row waits for its weights, which bytes halve.
  if (is_near_least || (may_split && rows.count == 1)) return split.near_least;
  return kernels<Kernels>(device.isa);
}

void pack_codes(const Panel<Code>& panel, const NarrowKernels<Code>& kernels,
                const CentredWeights& weights, int row_zero) {
  if (kernels.dot.element_bytes == 1) return pack<std::int8_t>(panel, kernels, weights, row_zero);
  pack<std::int16_t>(panel, kernels, weights, row_zero);
}

Factors<Code> code_factors(Operands inputs, const RowShape& shape, const Device& device) {
  const NarrowKernels<Code> kernels = code_kernels(inputs, shape, device);
  const DotStep& dot = kernels.dot;
  RowForm<Code> rows{dot.element_bytes, dot.elements, kernels.convert, centring_of(inputs[0])};
  int row_zero = 0;
  if (dot.element_bytes == 1) {
    const Code offset = dot.has_unsigned_rows ? 0 : kSignBit;
    row_zero = rows.centring.zero - offset;
    rows.centring.flip ^= offset;
    rows.padding = static_cast<Code>(row_zero);
  }
  // Splitting copies the rows anyway, so it flips them, and the loader can leave them in place.
  const Code flip = kernels.splitting.split != nullptr ? std::exchange(rows.centring.flip, 0) : 0;
  rows.padding ^= flip;
  return {.format = message("{} of {} around {}{}", dot.name, dot.elements, row_zero,
                            dot.has_unsigned_weights ? ", unsigned" : ""),
          .gemm = shape.count == 1 ? kernels.one_row : kernels.gemm,
          .pack = [=, centred = CentredWeights(inputs[1])](
                      const Panel<Code>& panel) { pack_codes(panel, kernels, centred, row_zero); },
          .rows = rows,
          .note_rows = 1,
          .splitting = kernels.splitting,
          .flip = flip,
          .widened = cpu::kernels<NarrowKernels<Code>>(device.isa).gemm};
}

DepthwiseFilters<Code> code_filters(const TensorInfo& input, const TensorInfo& weights,
                                    const Device& device) {
  const Centring centring = centring_of(input);
  return {kernels<DepthwiseKernels<Code>>(device.isa),
          [centring, centred = CentredWeights(weights)](const Panel<Code>& panel) {
            pack_as_floats(panel, centred, centring);
          },
          centring};
}

}  // namespace weft::cpu
