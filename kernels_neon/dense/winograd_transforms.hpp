// The one-dimensional transforms of Winograd's minimal filtering, derived from their points.
//
// A transform of `Span` positions evaluates at 0, at pairs +a and -a, and at infinity, in that
// order. The two positions of a pair share the sum of their even terms and that of their odd terms.
//
// A tile that lacks two of its outputs can do without the last pair. That is its short form, whose
// other positions keep their places and their filters.
#pragma once

#include "kernels_neon/dense/register_block.hpp"

namespace weft::cpu::WEFT_ISA {

template <int Span, bool Short = false>
class Winograd {
 public:
  using Line = Floats[Span];

  WEFT_INLINE static void transform_input(Line& line) {
    Line result;
    result[0] = rescaled(0, by_roots<kNoPair>(line));
    result[Span - 1] = by_roots<kNoPair>(line + 1);
    unrolled<kPairs>([&](auto pair) WEFT_INLINE_LAMBDA {
      const Floats even = rescaled(point(pair), by_roots<pair>(line + 2));
      const Floats odd = rescaled(point(pair), by_roots<pair>(line + 1));
      result[2 * pair + 1] = add_scaled(even, point(pair), odd);
      result[2 * pair + 2] = add_scaled(even, -point(pair), odd);
    });
    unrolled<2 * kPairs + 1>([&](auto i) WEFT_INLINE_LAMBDA { line[i] = result[i]; });
    line[Span - 1] = result[Span - 1];
  }

  // From the first `Size` entries of `line` to all of them.
  template <int Size>
  WEFT_INLINE static void transform_filter(Line& line) {
    Line result;
    constexpr float kAtZero = 1 / roots_at(kNoPair, 0);
    result[0] = line[0] * kAtZero;
    result[Span - 1] = line[Size - 1];
    unrolled<kPairs>([&](auto pair) WEFT_INLINE_LAMBDA {
      constexpr double kSquare = power(point(pair), 2);
      constexpr double kScale = 1 / (2 * kSquare * roots_at(pair, kSquare));
      Floats terms[2] = {};
      unrolled<Size>([&](auto k) WEFT_INLINE_LAMBDA {
        constexpr float kFactor = kScale * power(point(pair), k);
        terms[k % 2] = fma(line[k], floats(kFactor), terms[k % 2]);
      });
      result[2 * pair + 1] = terms[0] + terms[1];
      result[2 * pair + 2] = terms[0] - terms[1];
    });
    unrolled<Span>([&](auto i) WEFT_INLINE_LAMBDA { line[i] = result[i]; });
  }

  // From all entries of `line` to the first `Outputs`.
  template <int Outputs>
  WEFT_INLINE static void transform_output(Line& line) {
    Floats terms[kPairs][2];
    unrolled<kPairs>([&](auto pair) WEFT_INLINE_LAMBDA {
      terms[pair][0] = line[2 * pair + 1] + line[2 * pair + 2];
      terms[pair][1] = line[2 * pair + 1] - line[2 * pair + 2];
    });
    unrolled<Outputs>([&](auto k) WEFT_INLINE_LAMBDA {
      Floats sum = k == 0 ? line[0] : -Floats{};
      if constexpr (k == Outputs - 1) sum = k == 0 ? sum + line[Span - 1] : line[Span - 1];
      unrolled<kPairs>([&](auto pair) WEFT_INLINE_LAMBDA {
        constexpr double kFactor = power(point(pair), k);
        sum = add_scaled(sum, kFactor, terms[pair][k % 2]);
      });
      line[k] = sum;
    });
  }

 private:
  static constexpr int kPairs = Span / 2 - (Short ? 2 : 1);
  static constexpr int kNoPair = -1;

  // Points whose product is 1 keep the coefficients, and so the rounding error, small.
  static constexpr double point(int pair) {
    constexpr double kPoints[][3] = {{1}, {0.7071067811865476, 1.4142135623730951}, {1, 0.5, 2}};
    return kPoints[Span / 2 - 2][pair];
  }

  static constexpr double power(double base, int exponent) {
    return exponent == 0 ? 1 : base * power(base, exponent - 1);
  }

  // The "roots" polynomial is the product of (y - a^2) over all pairs but `skipped`. This is its
  // coefficient of y^degree, counting the pairs from `pair` on.
  static constexpr double roots_coefficient(int skipped, int degree, int pair = 0) {
    if (pair == kPairs) return degree == 0 ? 1 : 0;
    const double rest = roots_coefficient(skipped, degree, pair + 1);
    if (pair == skipped) return rest;
    return roots_coefficient(skipped, degree - 1, pair + 1) - power(point(pair), 2) * rest;
  }

  static constexpr double roots_at(int skipped, double y) {
    double value = 0;
    for (int degree = 0; degree <= kPairs; ++degree) {
      value += roots_coefficient(skipped, degree) * power(y, degree);
    }
    return value;
  }

  // Every second value, weighted by the coefficients of the roots polynomial.
  template <int Skipped>
  WEFT_INLINE static Floats by_roots(const Floats* values) {
    constexpr int kDegree = Skipped == kNoPair ? kPairs : kPairs - 1;
    Floats sum = values[2 * kDegree];
    unrolled<kDegree>([&](auto degree) WEFT_INLINE_LAMBDA {
      constexpr double kFactor = roots_coefficient(Skipped, degree);
      sum = add_scaled(sum, kFactor, values[2 * degree]);
    });
    return sum;
  }

  // The filters at a point were divided by its distances from the last pair too.
  WEFT_INLINE static Floats rescaled(double at, Floats value) {
    if constexpr (Short) return value * static_cast<float>(power(at, 2) - power(point(kPairs), 2));
    return value;
  }

  // `factor` is a constant, so the branches cost nothing.
  WEFT_INLINE static Floats add_scaled(Floats sum, double factor, Floats value) {
    const auto narrow = static_cast<float>(factor);
    if (narrow == 1) return sum + value;
    if (narrow == -1) return sum - value;
    return fma(value, floats(narrow), sum);
  }
};

// Four outputs of two taps. The points are 0, 1, -1, 2 and infinity; the short form lacks -1 and 2.
template <bool Short>
class Winograd<5, Short> {
 public:
  using Line = Floats[5];

  WEFT_INLINE static void transform_input(Line& line) {
    const auto [d0, d1, d2, d3, d4] = line;
    if constexpr (Short) {
      line[0] = (d0 - d1) * 2;
      line[1] = d1 * -2;
      line[4] = d2 - d1;
    } else {
      line[3] = d3 - d1;
      line[0] = fma(d0 - d2, floats(2), line[3]);
      line[1] = fma(d1, floats(-2), d3 - d2);
      line[2] = fma(d1 - d2, floats(2), d3 - d2);
      line[4] = fma(line[3], floats(-2), d4 - d2);
    }
  }

  template <int Size>
  WEFT_INLINE static void transform_filter(Line& line) {
    static_assert(Size == 2);
    const Floats g0 = line[0];
    const Floats g1 = line[1];
    line[0] = g0 / 2;
    line[1] = (g0 + g1) / -2;
    line[2] = (g1 - g0) * (1.0F / 6);
    line[3] = fma(g1, floats(2), g0) * (1.0F / 6);
    line[4] = g1;
  }

  template <int Outputs>
  WEFT_INLINE static void transform_output(Line& line) {
    if constexpr (Short) {
      line[0] += line[1];
      line[1] += line[4];
    } else {
      const Floats even = line[1] + line[2];
      const Floats odd = line[1] - line[2];
      line[0] += even + line[3];
      line[1] = fma(line[3], floats(2), odd);
      line[2] = fma(line[3], floats(4), even);
      line[3] = fma(line[3], floats(8), odd + line[4]);
    }
  }
};

}  // namespace weft::cpu::WEFT_ISA
