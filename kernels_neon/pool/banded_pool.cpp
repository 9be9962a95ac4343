#include "kernels_neon/pool/banded_pool.hpp"

#include <algorithm>

#include "compute/addressable.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

// On Zen 4, bands of 1536 floats were slower, and of 6144 no faster overall.
constexpr std::int64_t kBandFloats = 4096;
constexpr std::int64_t kLeastBandsPerThread = 3;

Image image_at(const Buffer& buffer, const TensorInfo& tensor, const Dims& batch_channel_depth) {
  const Strides& strides = tensor.strides;
  Image image{buffer.as<std::byte>(),
              static_cast<std::int64_t>(size_of(tensor.type)),
              strides[1],
              tensor.rank() > 4 ? strides[-3] : 0,
              tensor.rank() > 3 ? strides[-2] : 0,
              strides[-1]};
  image.data =
      image.at(batch_channel_depth[0] * strides[0] + batch_channel_depth[1] * image.channel +
               batch_channel_depth[2] * image.depth);
  return image;
}

Fold fold_of(PoolKind kind) {
  if (kind == PoolKind::MAX) return Fold::MAX;
  return kind == PoolKind::AVERAGE ? Fold::SUM : Fold::SQUARES;
}

}  // namespace

void ask_for_adjacent_lanes(Signature& signature, bool planar) {
  const int axis = planar ? -1 : 1;
  for (TensorInfo* tensor :
       {static_cast<TensorInfo*>(signature.inputs.data()), signature.outputs.data()}) {
    if (tensor->shape[axis] <= 1 || tensor->strides[axis] == 1) continue;
    *tensor = planar ? tensor->row_major() : tensor->channels_last();
  }
}

Sweep::Taps Band::taps(const Run& y, const Run& x) const {
  std::int64_t count = 0;
  for (std::int64_t k = 0; k < depth.taps; ++k) {
    for (std::int64_t j = 0; j < y.taps; ++j) {
      const std::int64_t row = k * depth.dilation * from.depth + j * y.dilation * from.row;
      for (std::int64_t i = 0; i < x.taps; ++i)
        offsets[count++] = row + i * x.dilation * from.column;
    }
  }
  return {offsets, count};
}

BandedPool::BandedPool(const Pool& pool, const Signature& signature, Isa isa, Form form)
    : window_(pool_window(pool, signature.inputs[0].shape).with_rank(3)),
      first_fold_(fold_of(pool.kind)),
      later_fold_(pool.kind == PoolKind::MAX ? Fold::MAX : Fold::SUM),
      root_(pool.kind == PoolKind::L2),
      input_(signature.inputs[0]),
      output_(signature.outputs[0]),
      channels_last_(form != Form::COLUMNS),
      narrows_(output_.type != DataType::F32 && form != Form::BYTE_CHANNELS),
      staging_(kernels<StagingKernels>(isa).of(output_.type)) {
  for (int axis = 0; axis < 3; ++axis) {
    runs_[axis] = runs_along(window_, axis, pool.options.count_padding);
  }
}

void BandedPool::cut_bands(std::int64_t work_per_row, std::int64_t work_slack) {
  if (output_.count() == 0) return;
  const std::int64_t channels = output_.shape[1];
  const std::int64_t height = window_.output[1];
  const std::int64_t results_per_row = window_.output[2] * (channels_last_ ? channels : 1);
  const std::int64_t rows =
      std::max<std::int64_t>(1, kBandFloats / std::max(work_per_row, results_per_row));
  const std::int64_t planes =
      channels_last_ ? 1 : std::clamp<std::int64_t>(rows / height, 1, channels);
  band_rows_ = std::min(rows, height);
  band_channels_ = channels_last_ ? channels : planes;
  bands_ = {output_.shape[0], ceil_div(channels, band_channels_), window_.output[0],
            ceil_div(height, band_rows_)};
  work_floats_ = round_up(planes * band_rows_ * work_per_row + work_slack, kLineFloats);
  if (narrows_) {
    result_floats_ = round_up(planes * band_rows_ * results_per_row, kLineFloats);
  }
  std::int64_t offset_floats = sizeof(std::int64_t) / sizeof(float);
  for (int axis = 0; axis < 3; ++axis) {
    offset_floats *= std::clamp<std::int64_t>(window_.input[axis], 1, window_.size[axis]);
  }
  scratch_floats_ = work_floats_ + result_floats_ + round_up(offset_floats, kLineFloats);
}

std::size_t BandedPool::scratch_bytes(int threads) const {
  return addressable(threads * scratch_floats_ * sizeof(float));
}

void BandedPool::run(const Invocation& call) {
  parallel_ranges(call, bands_.product(), kLeastBandsPerThread, [&](Range bands, int thread) {
    float* const scratch = call.scratch.as<float>() + thread * scratch_floats_;
    prepare({scratch, static_cast<std::size_t>(work_floats_)});
    for (std::int64_t index = bands.begin; index < bands.end; ++index) {
      pool_band_at(call, index, scratch);
    }
  });
}

// Planar pools have none, so no band needs `prepare`.
std::vector<Reach> BandedPool::bands() const {
  if (!channels_last_ || !is_flat(window_)) return {};
  const std::int64_t height = window_.output[1];
  std::vector<Reach> reaches;
  for (std::int64_t index = 0; index < bands_.product(); ++index) {
    const std::int64_t top = index / bands_[3] * height;
    const std::int64_t row = index % bands_[3] * band_rows_;
    const Range rows{top + row, top + std::min(row + band_rows_, height)};
    reaches.push_back(
        reach_of(window_, {rows.begin * window_.output[2], rows.end * window_.output[2]}));
  }
  return reaches;
}

void BandedPool::run_band(std::int64_t band, const Invocation& call) const {
  pool_band_at(call, band, call.scratch.as<float>());
}

void BandedPool::pool_band_at(const Invocation& call, std::int64_t index, float* scratch) const {
  const std::int64_t row = index % bands_[3] * band_rows_;
  const std::int64_t slice = index / bands_[3] % bands_[2];
  const std::int64_t group = index / bands_[3] / bands_[2];
  const std::int64_t channel = group % bands_[1] * band_channels_;
  const std::int64_t image = group / bands_[1];
  const Run depth = std::ranges::partition_point(runs_[0], [&](const Run& run) {
                      return run.outputs.end <= slice;
                    })->within({slice, slice + 1});
  Band band{std::min(band_channels_, output_.shape[1] - channel),
            depth,
            {row, std::min(row + band_rows_, window_.output[1])},
            image_at(call.inputs[0], input_, {image, channel, depth.source}),
            image_at(call.outputs[0], output_, {image, channel, slice}),
            scratch,
            reinterpret_cast<std::int64_t*>(scratch + work_floats_ + result_floats_)};
  band.to.data = band.to.at(row * band.to.row);
  if (result_floats_ == 0) return pool_band(band);
  pool_and_narrow(band);
}

void BandedPool::pool_and_narrow(Band band) const {
  const Image output = band.to;
  const std::int64_t rows = band.rows.size();
  const std::int64_t width = window_.output[2];
  const std::int64_t lanes = channels_last_ ? band.channels : 1;
  float* const results = band.work + work_floats_;
  band.to = {
      reinterpret_cast<std::byte*>(results), sizeof(float), rows * width, 0, width * lanes, lanes};
  pool_band(band);
  if (channels_last_) {
    for (std::int64_t row = 0; row < rows; ++row) {
      staging_.narrow(results + row * band.to.row,
                      {output.at(row * output.row), width, lanes, output.column, 1});
    }
  } else {
    for (std::int64_t plane = 0; plane < band.channels; ++plane) {
      staging_.narrow(results + plane * band.to.channel,
                      {output.at(plane * output.channel), rows, width, output.row, 1});
    }
  }
}

}  // namespace weft::cpu
