// What the two layouts' pools share: the cut into bands of output rows, and narrow results.
#pragma once

#include <array>

#include <weft/cpu_target.hpp>

#include "compute/pool/pool.hpp"
#include "kernels_neon/banded_function.hpp"
#include "kernels_neon/elementwise/staging_kernels.hpp"
#include "kernels_neon/pool/runs.hpp"
#include "kernels_neon/pool/sweep_kernels.hpp"

namespace weft::cpu {

// Part of an image, from some element on. Strides are in elements.
struct Image {
  std::byte* data;
  std::int64_t element_bytes;
  std::int64_t channel;
  std::int64_t depth;
  std::int64_t row;
  std::int64_t column;

  template <class T = std::byte>
  T* at(std::int64_t elements) const {
    return reinterpret_cast<T*>(data + elements * element_bytes);
  }
};

// Some channels and rows of one depth slice of the output.
struct Band {
  std::int64_t channels;
  Run depth;
  Range rows;
  Image from;  // At the first channel, and the first slice that `depth` reads.
  Image to;    // In the type that the pool's form gives, at the first channel and row.
  float* work;
  std::int64_t* offsets;  // Room for those of one window's taps.

  // Lists the taps that `depth` and these runs have in common.
  Sweep::Taps taps(const Run& y, const Run& x) const;

  // For lanes that are channels: calls `body(sweep, counted)` for each pair of runs in the band.
  template <class Body>
  void for_each_sweep(std::span<const Run> row_runs, std::span<const Run> column_runs,
                      const Body& body) const {
    for (const Run& whole : row_runs) {
      const Run y = whole.within(rows);
      if (y.outputs.size() == 0) continue;
      for (const Run& x : column_runs) {
        body(Sweep{.from = from.at(y.source * from.row + x.source * from.column),
                   .to = to.at(y.outputs.begin * to.row + x.outputs.begin * to.column),
                   .outer = {y.outputs.size(), y.stride * from.row, to.row},
                   .inner = {x.outputs.size(), x.stride * from.column, to.column},
                   .taps = taps(y, x),
                   .lanes = channels,
                   .scale = depth.scale() * y.scale() * x.scale()},
             depth.counted * y.counted * x.counted);
      }
    }
  }
};

// Asks for tensors whose columns, or else channels, are adjacent.
void ask_for_adjacent_lanes(Signature& signature, bool planar);

class BandedPool : public IBandedFunction {
 public:
  std::size_t scratch_bytes(int threads) const final;
  void run(const Invocation& call) final;
  std::vector<Reach> bands() const final;
  void run_band(std::int64_t band, const Invocation& call) const final;

 protected:
  // What a pool's lanes are. It gives float32, to be narrowed here, unless they are bytes.
  enum class Form : std::uint8_t { COLUMNS, CHANNELS, BYTE_CHANNELS };

  BandedPool(const Pool& pool, const Signature& signature, Isa isa, Form form);

  // Sizes the bands so that each one's working floats stay in the first-level cache.
  void cut_bands(std::int64_t work_per_row, std::int64_t work_slack);

  // Once per thread and run, before any band.
  virtual void prepare(std::span<float> /*work*/) const {}
  virtual void pool_band(const Band& band) const = 0;

  Window window_;  // Of rank 3, as are the runs.
  std::array<std::vector<Run>, 3> runs_;
  Fold first_fold_;
  Fold later_fold_;  // For a second pass, over the results of the first.
  bool root_;

 private:
  void pool_band_at(const Invocation& call, std::int64_t index, float* scratch) const;
  void pool_and_narrow(Band band) const;

  TensorInfo input_;
  TensorInfo output_;
  bool channels_last_;
  bool narrows_;
  Staging staging_;
  std::int64_t band_channels_ = 1;
  std::int64_t band_rows_ = 1;
  Shape bands_{0};  // Along the batch, the channels, the depth and the rows.
  std::int64_t work_floats_ = 0;
  std::int64_t result_floats_ = 0;   // Of a band that is to be narrowed.
  std::int64_t scratch_floats_ = 0;  // Per thread: the work, the results, and the taps' offsets.
};

}  // namespace weft::cpu
