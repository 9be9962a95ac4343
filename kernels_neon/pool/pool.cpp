#include <algorithm>
#include <cmath>

#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/pool/banded_pool.hpp"
#include "kernels_neon/pool/byte_kernels.hpp"

namespace weft::cpu {
namespace {

// Lanes are channels. A small window is folded at once; a large one first down and then across.
class ChannelsLastPool final : public BandedPool {
 public:
  ChannelsLastPool(const Pool& pool, const Signature& signature, Isa isa)
      : BandedPool(pool, signature, isa, Form::CHANNELS),
        first_(kernels<SweepKernels>(isa).adjacent(first_fold_, signature.inputs[0].type)),
        second_(kernels<SweepKernels>(isa).adjacent(later_fold_, DataType::F32)),
        in_two_passes_(two_passes_pay(window_)) {
    cut_bands(in_two_passes_ ? window_.input[2] * signature.inputs[0].shape[1] : 0, 0);
  }

 private:
  // Counts the taps of an output row; the stores between the passes cost about two more each.
  static bool two_passes_pay(const Window& window) {
    const auto down = static_cast<double>(window.size[0] * window.size[1]);
    const auto across = static_cast<double>(window.size[2] * window.output[2]);
    return (down + 2) * static_cast<double>(window.input[2]) + across < down * across;
  }

  void pool_band(const Band& band) const override {
    if (!in_two_passes_) return fold(first_, band, runs_[1], runs_[2], root_);
    const Run every_column = unit_run(window_.input[2]);
    const Run every_row = unit_run(band.rows.size());
    const Image between{reinterpret_cast<std::byte*>(band.work), sizeof(float), 1, 0,
                        window_.input[2] * band.channels,        band.channels};
    fold(first_, {band.channels, band.depth, band.rows, band.from, between, nullptr, band.offsets},
         runs_[1], {&every_column, 1}, false);
    fold(second_,
         {band.channels, unit_run(1), every_row.outputs, between, band.to, nullptr, band.offsets},
         {&every_row, 1}, runs_[2], root_);
  }

  static void fold(SweepKernel kernel, const Band& band, std::span<const Run> rows,
                   std::span<const Run> columns, bool root) {
    band.for_each_sweep(rows, columns, [&](Sweep sweep, auto) {
      sweep.root = root;
      kernel(sweep);
    });
  }

  SweepKernel first_;
  SweepKernel second_;
  bool in_two_passes_;
};

// Lanes are channels, and stay bytes.
class ByteMaxPool final : public BandedPool {
 public:
  ByteMaxPool(const Pool& pool, const Signature& signature, Isa isa)
      : BandedPool(pool, signature, isa, Form::BYTE_CHANNELS),
        kernel_(kernels<BytePoolKernels>(isa).maximum(signature.inputs[0].type)) {
    cut_bands(0, 0);
  }

 private:
  void pool_band(const Band& band) const override {
    band.for_each_sweep(runs_[1], runs_[2], [&](const Sweep& sweep, auto) { kernel_(sweep); });
  }

  SweepKernel kernel_;
};

// The length of an input row with all the padding that its windows reach.
std::int64_t padded_width(const Window& window) {
  return window.before[-1] +
         std::max(window.input[-1],
                  window.source(-1, window.output[-1] - 1, window.size[-1] - 1) + 1);
}

// Lanes are columns. Windows are folded down into padded rows, along which they then slide.
class PlanarPool final : public BandedPool {
 public:
  PlanarPool(const Pool& pool, const Signature& signature, Isa isa)
      : BandedPool(pool, signature, isa, Form::COLUMNS),
        down_(kernels<SweepKernels>(isa).adjacent(first_fold_, signature.inputs[0].type)),
        across_(kernels<SweepKernels>(isa).sliding(later_fold_, window_.stride[2])),
        pitch_(round_up(padded_width(window_), kLineFloats)),
        lead_(round_up(window_.before[2], kLineFloats)) {
    for (std::int64_t tap = 0; tap < window_.size[2]; ++tap)
      column_taps_.push_back(tap * window_.dilation[2]);
    for (const Run& x : runs_[2]) column_scales_.resize(x.outputs.end, x.scale());
    column_scales_.resize(column_scales_.size() + kSlidingSlack);
    cut_bands(pitch_, lead_ + kSlidingSlack * window_.stride[2]);
  }

 private:
  // Bands overwrite only the middle of each row, so the padding stays.
  void prepare(std::span<float> work) const override {
    std::ranges::fill(work, first_fold_ == Fold::MAX ? -INFINITY : 0);
  }

  void pool_band(const Band& band) const override {
    const Image& from = band.from;
    const std::int64_t plane = band.rows.size() * pitch_;
    for (const Run& whole : runs_[1]) {
      const Run y = whole.within(band.rows);
      if (y.outputs.size() == 0) continue;
      down_({.from = from.at(y.source * from.row),
             .to = band.work + y.outputs.begin * pitch_ + lead_,
             .outer = {band.channels, from.channel, plane},
             .inner = {y.outputs.size(), y.stride * from.row, pitch_},
             .taps = band.taps(y, unit_run(1)),
             .lanes = window_.input[2],
             .scale = band.depth.scale() * y.scale()});
    }
    across_({.from = band.work + lead_ - window_.before[2],
             .to = band.to.at<float>(0),
             .outer = {band.channels, plane, band.to.channel},
             .inner = {band.rows.size(), pitch_, band.to.row},
             .taps = {column_taps_.data(), std::ssize(column_taps_)},
             .lanes = window_.output[2],
             .root = root_,
             .lane_step = window_.stride[2],
             .lane_scales = column_scales_.data()});
  }

  SweepKernel down_;
  SweepKernel across_;
  std::int64_t pitch_;
  std::int64_t lead_;  // The padding before the first row, rounded so that rows are aligned.
  std::vector<std::int64_t> column_taps_;
  std::vector<float> column_scales_;
};

// Padded rows must not dwarf the input, as an enormous stride or padding would make them.
bool suits_planar(const TensorInfo& input, const Window& window) {
  const bool has_channels_last = input.shape[1] > 1 && input.strides[1] == 1;
  return !has_channels_last &&
         std::max(padded_width(window), window.stride[-1]) <= 4 * window.input[-1] + 64;
}

// Rows start anywhere, so every vector of 64 bytes straddles two cache lines, and short rows leave
// many lanes empty. On a Zen 4, rows of 7 to 55 floats were 10% to 25% faster with 32 bytes;
// volumes, with their many taps, were slower.
Isa planar_isa(const TensorInfo& input, Isa isa) {
  const bool short_rows = input.type == DataType::F32 && input.shape[-1] < 64 && input.rank() < 5;
  return isa == Isa::AVX512 && short_rows ? Isa::AVX2 : isa;
}

}  // namespace

template <>
Selection select(const Pool& pool, Signature signature, const Device& device) {
  if (std::string refusal = pool_refusal(signature); !refusal.empty()) return {refusal};
  const Operand& input = signature.inputs[0];
  const bool planar = suits_planar(input, pool_window(pool, input.shape));
  ask_for_adjacent_lanes(signature, planar);
  const bool bytes = !planar && !is_float(input.type);
  return {.kernel = planar  ? "planar pool"
                    : bytes ? "byte pool"
                            : "channels-last pool",
          .signature = std::move(signature),
          .make = [pool, planar, bytes,
                   isa = device.isa](const Signature& accepted) -> std::unique_ptr<IFunction> {
            if (bytes) return std::make_unique<ByteMaxPool>(pool, accepted, isa);
            if (!planar) return std::make_unique<ChannelsLastPool>(pool, accepted, isa);
            return std::make_unique<PlanarPool>(pool, accepted,
                                                planar_isa(accepted.inputs[0], isa));
          }};
}

}  // namespace weft::cpu
