// Slices that lie down columns, and the table.
#include "kernels_neon/normalize/norm_rows.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

WEFT_INLINE bool varies_by_column(const NormJob& job) { return job.repeat < job.inner; }

// Calls `body(vectors, column, count)` for strips of a tile that fit registers. `vectors` is a
// constant, and each has `count` lanes.
[[gnu::flatten]] WEFT_INLINE void for_each_strip(const NormTile& tile, const auto& body) {
  constexpr int kWide = 4;
  const std::int64_t wide = tile.columns - tile.columns % (kWide * kFloatLanes);
  for (std::int64_t at = 0; at < wide; at += kWide * kFloatLanes) {
    body(std::integral_constant<int, kWide>{}, tile.first_column + at, kFloatLanes);
  }
  for_each_vector(tile.columns - wide, [&](std::int64_t at, auto count) {
    body(std::integral_constant<int, 1>{}, tile.first_column + wide + at, count);
  });
}

template <int kVectors>
WEFT_INLINE void for_each_of(const auto& body) {
#pragma GCC unroll 4
  for (int i = 0; i < kVectors; ++i) body(i, i * kFloatLanes);
}

[[gnu::flatten]] void measure_tile(const NormJob& job, const NormTile& tile, float* moments) {
  const std::int64_t inner = job.inner;
  const std::int64_t end = tile.rows * inner;
  for_each_strip(tile, [&](auto vectors, std::int64_t column, std::int64_t count) {
    constexpr int kVectors = decltype(vectors)::value;
    const float* const from = job.from + tile.first_row * inner + column;
    Floats centres[kVectors] = {};
    Floats squares[kVectors] = {};
    for (std::int64_t at = 0; at < end && job.centred; at += inner) {
      for_each_of<kVectors>(
          [&](int i, int lane) { centres[i] += load_some(from + at + lane, count); });
    }
    for_each_of<kVectors>(
        [&](int i, int /*lane*/) { centres[i] /= static_cast<float>(tile.rows); });
    for (std::int64_t at = 0; at < end; at += inner) {
      for_each_of<kVectors>([&](int i, int lane) {
        const Floats distance = load_some(from + at + lane, count) - centres[i];
        squares[i] = fma(distance, distance, squares[i]);
      });
    }
    for_each_of<kVectors>([&](int i, int lane) {
      store_floats(moments + column + lane, centres[i], count);
      store_floats(moments + inner + column + lane, squares[i], count);
    });
  });
}

// Gives each column the moments of its whole group.
void merge_groups(const NormJob& job, float* centres, float* squares) {
  for (std::int64_t first = 0; first < job.inner; first += job.width) {
    const std::int64_t end = first + job.width;
    double centre = 0;
    double total = 0;
    for (std::int64_t i = first; i < end; ++i) centre += centres[i];
    centre /= static_cast<double>(job.width);
    for (std::int64_t i = first; i < end; ++i) {
      total += squares[i] +
               (centres[i] - centre) * (centres[i] - centre) * static_cast<double>(job.length);
    }
    for (std::int64_t i = first; i < end; ++i) {
      centres[i] = static_cast<float>(centre);
      squares[i] = static_cast<float>(total);
    }
  }
}

// The bands' centres are summed as distances from the first, which keeps the sum small.
void merge_bands(const NormJob& job, const float* moments, float* terms) {
  const std::int64_t inner = job.inner;
  float* const factors = terms + inner;
  float* const shifts = factors + inner;
  for_each_vector(inner, [&](std::int64_t column, auto count) {
    const auto sum_of_bands = [&](const auto& term) {
      Floats sum = {};
      const float* band = moments + column;
      for (std::int64_t row = 0; row < job.length; row += kBandRows, band += 2 * inner) {
        const auto rows = static_cast<float>(lesser(kBandRows, job.length - row));
        sum += term(rows, load_some(band, count), load_some(band + inner, count));
      }
      return sum;
    };
    const Floats first = load_some(moments + column, count);
    const Floats centre = first + sum_of_bands([&](float rows, Floats own, Floats /*squares*/) {
                                    return (own - first) * rows;
                                  }) / static_cast<float>(job.length);
    const Floats total = sum_of_bands([&](float rows, Floats own, Floats squares) {
      return fma((own - centre) * rows, own - centre, squares);
    });
    store_floats(terms + column, centre, count);
    store_floats(factors + column, total, count);
  });
  if (job.width > 1) merge_groups(job, terms, factors);
  for_each_vector(inner, [&](std::int64_t column, auto count) {
    store_floats(factors + column, factor_of(job, load_some(factors + column, count)), count);
    store_floats(shifts + column, Floats{}, count);
  });
  if (job.scale == nullptr || !varies_by_column(job)) return;
  for (std::int64_t column = 0; column < inner;) {
    for (std::int64_t index = 0; index < job.period; ++index) {
      for (const std::int64_t end = column + job.repeat; column < end; ++column) {
        factors[column] *= job.scale[index];
        if (job.bias != nullptr) shifts[column] = job.bias[index];
      }
    }
  }
}

void apply_to_tile(const NormJob& job, const NormTile& tile, const float* terms) {
  const std::int64_t inner = job.inner;
  const bool by_row = job.scale != nullptr && !varies_by_column(job);
  const float* const centres = terms + tile.first_column;
  for (std::int64_t row = tile.first_row; row < tile.first_row + tile.rows; ++row) {
    const std::int64_t index = by_row ? row * inner / job.repeat % job.period : 0;
    const Floats scale = floats(by_row ? job.scale[index] : 1);
    const Floats bias = floats(by_row && job.bias != nullptr ? job.bias[index] : 0);
    const float* const from = job.from + row * inner + tile.first_column;
    float* const to = job.to + row * inner + tile.first_column;
    for_each_vector(tile.columns, [=](std::int64_t at, auto count) {
      const Floats y =
          fma(load_some(from + at, count) - load_some(centres + at, count),
              load_some(centres + inner + at, count), load_some(centres + 2 * inner + at, count));
      store_floats(to + at, fma(y, scale, bias), count);
    });
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::NormKernels weft::cpu::kernels_for<weft::cpu::NormKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::normalize_rows, WEFT_ISA::measure_tile, WEFT_ISA::merge_bands,
          WEFT_ISA::apply_to_tile};
}
