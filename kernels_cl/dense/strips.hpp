// How mma_strips.cl cuts up the images of a 3x3 convolution.
#pragma once

#include "kernels_cl/dense/product.hpp"

namespace weft::opencl::dense {

// mma_strips.cl mirrors this.
struct Strips {
  Divisor lines;                // From the start of one strip to that of the next.
  Divisor across;               // The strips in an image.
  std::uint32_t width, height;  // Of y.
};

// Whether it has that window, and whole slices of channels in aligned chunks.
bool suits_strips(const Problem& problem);

Strips strips_of(const Problem& problem);

// The rows of the stack of all strips, which include the padding.
std::int64_t stacked_rows(const Problem& problem);

}  // namespace weft::opencl::dense
