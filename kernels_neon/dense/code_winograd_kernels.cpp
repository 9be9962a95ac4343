#include "kernels_neon/dense/code_winograd_kernels.hpp"

#include "kernels_neon/dense/gemm_tile.hpp"
#include "kernels_neon/dense/winograd_square.hpp"
#include "kernels_neon/simd/integer_dot.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

using Shorts = Register<std::int16_t>;
using Products = Register<std::uint32_t>;  // Unsigned, because they wrap.
constexpr int kShortLanes = kLanesOf<Shorts>;

// At 0, 1, -1 and infinity. Filters are doubled along each axis.
struct TwoOutputs {
  static constexpr int kSpan = 4;
  static constexpr int kLargestWeight = 255;
  static constexpr int kLostBits = 2;
  static constexpr std::uint32_t kInverse = 1;

  WEFT_INLINE static void input(Shorts (&d)[kSpan]) {
    const Shorts result[] = {d[0] - d[2], d[1] + d[2], d[2] - d[1], d[3] - d[1]};
    __builtin_memcpy(d, result, sizeof d);
  }
  WEFT_INLINE static void filter(Shorts (&g)[kSpan]) {
    const Shorts result[] = {2 * g[0], g[0] + g[2] + g[1], g[0] + g[2] - g[1], 2 * g[2]};
    __builtin_memcpy(g, result, sizeof g);
  }
  WEFT_INLINE static void output(Products (&m)[kSpan]) {
    m[0] += m[1] + m[2];
    m[1] += m[3] - m[2];
  }
};

// At 0, 1, -1, 2, -2 and infinity. Filters are multiplied by 24 along each axis, but at infinity by
// 12, which int16 has room for.
struct FourOutputs {
  static constexpr int kSpan = 6;
  static constexpr int kLargestWeight = 128;
  static constexpr int kLostBits = 6;
  static constexpr std::uint32_t kInverse = 0x38e38e39;
  static_assert(kInverse * (24 * 24 >> kLostBits) == 1);

  WEFT_INLINE static void input(Shorts (&d)[kSpan]) {
    const Shorts even[] = {d[4] - 4 * d[2], d[4] - d[2]};
    const Shorts odd[] = {d[3] - 4 * d[1], 2 * (d[3] - d[1])};
    const Shorts result[] = {4 * (d[0] - d[2]) + even[1],
                             even[0] + odd[0],
                             even[0] - odd[0],
                             even[1] + odd[1],
                             even[1] - odd[1],
                             d[5] - d[3] - 2 * odd[1]};
    __builtin_memcpy(d, result, sizeof d);
  }
  WEFT_INLINE static void filter(Shorts (&g)[kSpan]) {
    const Shorts even[] = {g[0] + g[2], g[0] + 4 * g[2]};
    const Shorts result[] = {6 * g[0],           -4 * (even[0] + g[1]), -4 * (even[0] - g[1]),
                             even[1] + 2 * g[1], even[1] - 2 * g[1],    12 * g[2]};
    __builtin_memcpy(g, result, sizeof g);
  }
  WEFT_INLINE static void output(Products (&m)[kSpan]) {
    const Products even[] = {m[1] + m[2], m[3] + m[4]};
    const Products odd[] = {m[1] - m[2], m[3] - m[4]};
    m[0] += even[0] + even[1];
    m[1] = odd[0] + 2 * odd[1];
    m[2] = even[0] + 4 * even[1];
    m[3] = odd[0] + 8 * odd[1] + 2 * m[5];
  }
};

template <class Form, int Span = Form::kSpan>
void transform_filters(const Positions& filters) {
  const std::int64_t stride = filters.stride;
  for (std::int64_t word = 0; word < filters.channels; word += kFloatLanes) {
    float* const data = filters.data + word;
    transform_square<Span, 3, Span, Shorts>(
        [&](int y, int x) WEFT_INLINE_LAMBDA { return load<Shorts>(data + (y * 3 + x) * stride); },
        [](auto& line) WEFT_INLINE_LAMBDA { Form::filter(line); },
        [&](int y, const auto& line)
            WEFT_INLINE_LAMBDA { store_line(data + y * Span * stride, stride, line); });
  }
}

template <class Form, int Span = Form::kSpan>
void transform_input(const InputTileOf<Code>& tile, Centring centring, const Positions& to) {
  const InputSquare<Span, Code> square(tile);
  const auto padding = splat<Shorts>(static_cast<std::int16_t>(centring.zero - kMiddleCode));
  const Positions own = to;
  for_each_vector<kShortLanes>(own.channels, [&](std::int64_t channel,
                                                 std::int64_t lanes) WEFT_INLINE_LAMBDA {
    transform_square<Span, Span, Span, Shorts>(
        [&](int y, int x) WEFT_INLINE_LAMBDA {
          if (square.is_padding(y, x)) return padding;
          const auto codes = load_first<Vector<Code, kShortLanes>>(square.at(y, x, channel), lanes);
          return bit_cast<Shorts>(zero_extend(codes ^ centring.flip) - kMiddleCode);
        },
        [](auto& line) WEFT_INLINE_LAMBDA { Form::input(line); },
        [&](int y, const auto& line) WEFT_INLINE_LAMBDA {
          store_line(own.data + channel / 2 + y * Span * own.stride, own.stride, line);
        });
  });
}

using Dot = WordDot<IntegerWords, Code>;
constexpr int kTileVectors = kVectorRegisters / 8;
constexpr int kTileColumns = kTileVectors * kFloatLanes;
static_assert(kWinogradRun == Dot::kRun);

// `products` are [position][kTileColumns].
template <class Form, int Span = Form::kSpan, int Outputs = Span - 2>
void transform_output(const std::uint32_t* products, const TileProduct& product, std::int64_t row) {
  const OutputTileOf<Code> tile = product.tiles[row];
  const float* const notes =
      product.panel + Span * Span * product.depth * round_up(product.columns, kFloatLanes);
  const std::int64_t first_filter = product.first_filter;
  for_each_vector(product.columns, [&](std::int64_t column, std::int64_t lanes) WEFT_INLINE_LAMBDA {
    const std::int64_t filter = first_filter + column;
    const Ints bias = wrapping_add(load<Ints>(notes + column), bias_at(tile.to, filter, lanes));
    transform_square<Span, Span, Outputs, Products>(
        [&](int y, int x) WEFT_INLINE_LAMBDA {
          return load<Products>(products + column + (y * Span + x) * kTileColumns);
        },
        [](auto& line) WEFT_INLINE_LAMBDA { Form::output(line); },
        [&](int y, const auto& line) WEFT_INLINE_LAMBDA {
          if (y >= tile.lines) return;
          CodeBlock<1, Outputs> sums;
          sums.for_each([&](Ints& sum, int, int x) WEFT_INLINE_LAMBDA {
            sum = wrapping_add(bit_cast<Ints>(line[x] * Form::kInverse) >> Form::kLostBits, bias);
          });
          sums.template finish<1>(tile.to, [&](int, int x) WEFT_INLINE_LAMBDA {
            return Slot{y * tile.line_pixels + x, filter, lanes, x == 0 || x < tile.pixels};
          });
        });
  });
}

struct FormProduct : TileProduct {
  std::int64_t positions;
  void (*transform_output)(const std::uint32_t* products, const TileProduct& product,
                           std::int64_t row);
};

// A few tiles go through all positions, so their products never leave the first-level cache.
template <int Rows, int Vectors>
struct PositionsTile {
  static void multiply(const FormProduct& product, Range tiles, Lookahead& lookahead) {
    constexpr int kMostPositions = FourOutputs::kSpan * FourOutputs::kSpan;
    alignas(Floats) std::uint32_t products[Rows][kMostPositions][kTileColumns];
    for (std::int64_t first = tiles.begin; first < tiles.end; first += Rows) {
      Lookahead ahead = lookahead;
      const float* rows[Rows];
      unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA {
        rows[row] = pinned(product.inputs + (first + row) * product.tile_stride);
      });
      const float* panel = product.panel;
      for (std::int64_t position = 0; position < product.positions; ++position) {
        CodeBlock<Rows, Vectors> sums{};
        std::int64_t at = position * product.position_stride;
        const std::int64_t end = at + product.depth;
        do {
          ahead.advance<Vectors, 1>();
          Dot::accumulate<Dot::kRun>(sums, rows, at, panel);
          panel = pinned(panel + Dot::kRun * Vectors * kFloatLanes);
        } while ((at += Dot::kRun) < end);
        sums.for_each([&](Ints sum, int row, int vector) WEFT_INLINE_LAMBDA {
          store(products[row][position] + vector * kFloatLanes, sum);
        });
      }
      lookahead = ahead;
      for (int row = 0; row < Rows; ++row)
        product.transform_output(products[row][0], product, first + row);
    }
  }
};

template <class Form>
void multiply(const TileProduct& product) {
  constexpr std::int64_t kPositions = Form::kSpan * Form::kSpan;
  const auto vectors = static_cast<int>(ceil_div(product.columns, kFloatLanes));
  const std::int64_t words = kPositions * product.depth * vectors * kFloatLanes;
  const std::int64_t runs =
      ceil_div(product.row_count, Dot::kRows) * kPositions * product.depth / Dot::kRun;
  Lookahead lookahead({{product.panel + words, words}, {}}, runs, vectors);
  Tiling<PositionsTile, Dot::kRows, kTileVectors>::multiply(
      FormProduct{product, kPositions, transform_output<Form>}, lookahead);
}

template <class Form>
constexpr CodeWinogradForm form() {
  return {Form::kSpan - 2,         Form::kSpan,
          Form::kLargestWeight,    INT32_MAX >> Form::kLostBits,
          transform_filters<Form>, transform_input<Form>,
          multiply<Form>};
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

namespace weft::cpu {

template <>
CodeWinogradKernels kernels_for<CodeWinogradKernels, WEFT_ISA::kIsa>() {
  using namespace WEFT_ISA;
  return {{form<TwoOutputs>(), form<FourOutputs>()}};
}

}  // namespace weft::cpu
