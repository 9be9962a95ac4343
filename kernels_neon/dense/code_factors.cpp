#include "kernels_neon/dense/code_factors.hpp"

#include <algorithm>

#include "compute/message.hpp"
#include "compute/quantized/codes.hpp"
#include "kernels_neon/dense/narrow_panel.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/extensions.hpp"

namespace weft::cpu {
namespace {

constexpr Code kSignBit = 0x80;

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
}

void pack_as_floats(const Panel<Code>& panel, const CentredWeights& weights) {
  const NarrowPanel<float> packed(panel, {"f32", sizeof(float), 1}, 1);
  for (std::int64_t column = 0; column < panel.weights.columns; ++column) {
    packed.write(panel, column, [centring = weights.of(panel.first_filter + column)](Code code) {
      return static_cast<float>(centred(code, centring));
    });
  }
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

NarrowKernels<Code> code_kernels(const TensorInfo& weights, const Device& device) {
  using enum Extension;
  using Kernels = NarrowKernels<Code>;
  const auto bytes = first_extended_kernels<Kernels, I8MM, DOTPROD, VNNI>(device);
  return bytes && CentredWeights(weights).fit_bytes() ? *bytes : kernels<Kernels>(device.isa);
}

void pack_codes(const Panel<Code>& panel, const NarrowKernels<Code>& kernels,
                const CentredWeights& weights, int row_zero) {
  if (kernels.dot.element_bytes == 1) return pack<std::int8_t>(panel, kernels, weights, row_zero);
  pack<std::int16_t>(panel, kernels, weights, row_zero);
}

Factors<Code> code_factors(const TensorInfo& input, const TensorInfo& weights,
                           const Device& device) {
  const NarrowKernels<Code> kernels = code_kernels(weights, device);
  const DotStep& dot = kernels.dot;
  RowForm<Code> rows{dot.element_bytes, dot.elements, kernels.convert, centring_of(input)};
  int row_zero = 0;
  if (dot.element_bytes == 1) {
    const Code offset = dot.has_unsigned_rows ? 0 : kSignBit;
    row_zero = rows.centring.zero - offset;
    rows.centring.flip ^= offset;
    rows.padding = static_cast<Code>(row_zero);
  }
  return {.format = message("{} around {}", dot.name, row_zero),
          .gemm = kernels.gemm,
          .pack = [=, centred = CentredWeights(weights)](
                      const Panel<Code>& panel) { pack_codes(panel, kernels, centred, row_zero); },
          .rows = rows,
          .note_rows = 1};
}

DepthwiseFilters<Code> code_filters(const TensorInfo& input, const TensorInfo& weights,
                                    const Device& device) {
  return {kernels<DepthwiseKernels<Code>>(device.isa),
          [centred = CentredWeights(weights)](const Panel<Code>& panel) {
            pack_as_floats(panel, centred);
          },
          centring_of(input)};
}

}  // namespace weft::cpu
