#include "kernels_neon/dense/pairing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/core_traits.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// Per row, in multiply-adds of one vector.
struct PairedCosts {
  double per_step;  // Per vector of columns, as is the next.
  double scaling_back;
  double per_lone_step;  // In a panel of one vector.
  double per_balanced_vector;
  double per_balanced_row;
};
constexpr PairedCosts kOnZen4{0.69, 5.5, 0.69, 6, 38};
constexpr PairedCosts kOnZen5{0.74, 4.5, 1.3, 8, 28};
constexpr PairedCosts kWovenOnZen3{0.83, 5, 1.66, 8, 25};

// With fewer, reading the weights takes longer than multiplying them.
constexpr std::int64_t kFewestRows = 12;
// A smaller gain is not worth the slower packing.
constexpr double kLargestShare = 0.95;

constexpr float kLeastShare = 0x1p-16F;  // Of a factor, against the typical one.

// A woven tile has all its rows, and pairs only whole lines of steps.
double padding_of(const ProductSize& size) {
  const auto share = [](std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  return share(round_up(size.rows, kBalancedGroup), size.rows) *
         (1 + (1 / kWovenOnZen3.per_step - 1) * share(size.depth % kWovenSteps, size.depth));
}

float power_of_two_near(float size) {
  constexpr float kLeast = 0x1p-40F;
  constexpr float kMost = 0x1p40F;
  const float bounded = size > 0 && size < kMost ? std::max(size, kLeast) : 1;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(bounded) & 0x7f800000U);
}

// Rows of one sign, as after a ReLU, would have pairs whose products add up and never cancel.
float scattered_sign(std::uint32_t step) {
  const std::uint32_t mixed = step * 0x9e3779b1U;
  return ((mixed ^ mixed >> 15) * 0x85ebca6bU) >> 31 == 0 ? 1 : -1;
}

}  // namespace

double paired_time_share(const ProductSize& size, const Device& device) {
  const GemmKernels paired = product_kernels(true, device, size.columns);
  if (!device.spare_adders || paired.multiply == nullptr || size.rows < kFewestRows ||
      size.depth == 0 || size.columns == 0) {
    return 1;
  }
  const auto vectors = static_cast<double>(ceil_div(size.columns, paired.lanes));
  const auto passes = static_cast<double>(ceil_div(size.depth, paired_pass_limit(device)));
  const auto balanced = static_cast<double>(ceil_div(size.depth, paired.lanes) + size.segments - 1);
  const PairedCosts& costs = weaves_rows(device)         ? kWovenOnZen3
                             : broadcasts_freely(device) ? kOnZen5
                                                         : kOnZen4;
  const double lone = std::fmod(vectors, paired.tile_columns / paired.lanes) == 1 ? 1 : 0;
  const double overhead = passes * (costs.per_balanced_row + costs.scaling_back * vectors) +
                          costs.per_balanced_vector * balanced;
  const double per_step = costs.per_step * (vectors - lone) + costs.per_lone_step * lone;
  const double share = (per_step + overhead / static_cast<double>(size.depth)) / vectors;
  const double padded = weaves_rows(device) ? share * padding_of(size) : share;
  return padded < kLargestShare ? padded : 1;
}

// A woven tile needs its part of the panel to stay in the first-level cache.
std::int64_t paired_pass_limit(const Device& device) {
  return weaves_rows(device) ? kMostPairedDepth / 2 : kMostPairedDepth;
}

// A panel of one vector is slow, and panels of three may avoid it.
GemmKernels product_kernels(bool paired, const Device& device, std::int64_t columns) {
  if (!paired) return kernels<GemmKernels>(device.isa);
  const PairedKernels table = kernels<PairedKernels>(device.isa);
  if (!broadcasts_freely(device)) return table.product;
  const std::int64_t vectors = ceil_div(columns, kernels<GemmKernels>(device.isa).lanes);
  return vectors % 2 == 1 && vectors % 3 != 1 ? table.wide_sharing : table.sharing;
}

Factors<float> paired_factors(std::int64_t columns, const Device& device) {
  Factors<float> factors = float_factors(true, device);
  factors.gemm = product_kernels(true, device, columns);
  factors.rows.is_woven = weaves_rows(device);
  return factors;
}

Balancer::Balancer(const Panels& panels, std::int64_t matrices, std::int64_t parts,
                   std::int64_t factors, const Device& device)
    : kernels_(kernels<PairedKernels>(device.isa)),
      packer_(kernels<PackKernels>(device.isa)),
      panels_(panels),
      matrices_(matrices),
      parts_(parts),
      factors_(factors) {}

// A step's factor is a power of two near the size of its weights. A sample of them is enough, since
// a poor factor only makes tiles plain; but one far below the rest could flush the rows to zero.
void Balancer::choose_factors(WeightMatrix weights, std::int64_t matrix, float* packed) const {
  const std::int64_t sampled = std::min(weights.columns, packer_.lanes);
  weights.column_stride *= weights.columns / sampled;
  weights.columns = sampled;
  packer_.pack(weights, packed, packer_.lanes);
  const std::span sizes(packed + factor_offset(matrix), factors_);
  std::ranges::fill(sizes, 0.0F);
  const std::int64_t samples = weights.depth / factors_ * sampled;
  const float share = 1 / static_cast<float>(samples);
  for (std::int64_t step = 0; step < weights.depth; ++step) {
    float sum = 0;
    for (const float weight : std::span(packed + step * packer_.lanes, sampled))
      sum += std::abs(weight);
    sizes[step % factors_] += sum * share;
  }
  const float typical =
      std::accumulate(sizes.begin(), sizes.end(), 0.0F) / static_cast<float>(factors_);
  for (std::int64_t index = 0; index < factors_; ++index) {
    const float size = sizes[index] > kLeastShare * typical ? sizes[index] : typical;
    sizes[index] = power_of_two_near(size) * scattered_sign(index);
  }
}

void Balancer::balance(const Part& part, Range steps, float* weights, float* packed) const {
  kernels_.balance_panel({weights, steps.size(), panels_.width(part.panel),
                          packed + factor_offset(part.matrix) + steps.begin,
                          packed + note_offset(part)});
}

}  // namespace weft::cpu
