// Runs several functions as one, each reading the output of the one before it through a small
// buffer that slides down the images. The results are those of running them one by one.
#pragma once

#include <memory>

#include "kernels_neon/banded_function.hpp"

namespace weft::cpu {

// How the bands of one function feed those of the next.
struct BandLink {
  // The tensor between them is dense, and channels last.
  BandLink(const std::vector<Reach>& writer, const std::vector<Reach>& reader,
           std::int64_t pixel_bytes);

  std::int64_t buffer_bytes() const { return capacity * pixel_bytes; }

  std::int64_t pixel_bytes;
  std::int64_t capacity = 0;   // In pixels.
  std::vector<Range> writers;  // The bands that each band of the reader needs.
};

struct BandStage {
  std::unique_ptr<IBandedFunction> function;
  std::size_t inputs;
};

// Its inputs are those of all stages in order; the first of each later stage is unused. There is
// one link fewer than stages.
std::unique_ptr<IFunction> make_band_chain(std::vector<BandStage> stages,
                                           std::vector<BandLink> links);

}  // namespace weft::cpu
