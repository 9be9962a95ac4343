// How the two factors of a matrix product become words, and which kernel multiplies those.
#pragma once

#include <functional>
#include <string>

#include <weft/cpu_target.hpp>

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/narrow_kernels.hpp"
#include "kernels_neon/dense/pack_kernels.hpp"

namespace weft::cpu {

// What a loader makes of its input. By default, floats stay as they are.
template <class T>
struct RowForm {
  std::int64_t element_bytes = sizeof(float);
  std::int64_t step = 1;  // A segment is a multiple of this many elements.
  void (*convert)(const Conversion<T>& conversion) = nullptr;
  Centring centring = {};
  Code padding = 0;       // Each byte of an element that stands for zero.
  bool is_woven = false;  // Later, by a paired product; see balanced_layout.hpp.

  bool is_narrow() const { return convert != nullptr; }
  std::int64_t per_word() const { return std::int64_t{sizeof(float)} / element_bytes; }
  std::int64_t words(std::int64_t elements) const { return round_up(elements, step) / per_word(); }
  // Whether converting a run of this length would change nothing.
  bool takes_as_is(std::int64_t run) const {
    return element_bytes == sizeof(T) && centring.flip == 0 && run % step == 0;
  }
};

// One panel that is to be packed.
template <class T>
struct Panel {
  WeightMatrixOf<T> weights;
  std::int64_t first_filter;  // The number of its first column, through all matrices.
  std::int64_t run;           // See `ILoader::Layout`.
  float* to;                  // [depth][width], and then the notes.
  std::int64_t depth;
  std::int64_t width;
};

template <class T>
struct Factors {
  std::string format;  // Covers all that `pack` depends on.
  GemmKernelsOf<T> gemm;
  std::function<void(const Panel<T>&)> pack;
  RowForm<T> rows = {};
  std::int64_t note_rows = 0;
  bool paired = false;
  bool rounds_least = false;  // Whether that is worth a sixth more time.
  // If the loaded rows are yet to be split, and their codes flipped.
  SplittingKernels splitting = {};
  Code flip = 0;
  GemmKernelsOf<T> widened = {};  // For rows that could not be split.
};

// Only constant weights may be `paired`.
Factors<float> float_factors(bool paired, const Device& device);
// Not paired. They round least where GEMM is asked for by name.
Factors<float> plain_factors(ConvolutionMethod wanted, const Device& device);

}  // namespace weft::cpu
