#pragma once

#include <optional>

#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Which transform `dft` computes.
struct DftOptions {
  std::int64_t axis = -2;  ///< Where the signal runs; any axis but the last.
  /// n: the signal is cut, or extended with zeros, to this. By default its extent, or for a
  /// one-sided inverse 2 (extent - 1).
  std::optional<std::int64_t> length = {};
  bool inverse = false;  ///< Flips the exponent's sign, and divides by n.
  /// The spectrum has only its first n / 2 + 1 bins, and the other side of the transform is real.
  bool one_sided = false;
};

/// The discrete Fourier transform, y[k] = sum of x[j] exp(-2 pi i j k / n), computed in f32. Its
/// time grows with n times the sum of n's factors. Layer type "dft".
/// @param x f32, f16 or bf16 in any layout. The last axis holds a real part, or that and an
/// imaginary one.
/// @param options the axis, the length and the kind.
/// @return the type of `x`. The last axis has two parts, or one for a one-sided inverse.
/// @throws Error if the type or the axes do not fit, if n is not positive, or if it has a prime
/// factor above 2048.
Value dft(const Value& x, const DftOptions& options = {});

}  // namespace weft
#pragma GCC visibility pop
