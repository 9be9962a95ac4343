#include "kernels_neon/dense/code_winograd_kernels.hpp"

#include "kernels_neon/dense/requantize.hpp"
#include "kernels_neon/dense/winograd_square.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

using Shorts = Register<std::int16_t>;
using Products = Register<std::uint32_t>;  // Unsigned, because they wrap.
constexpr int kShortLanes = kLanesOf<Shorts>;

// At 0, 1, -1 and infinity. Filters are doubled along each axis.
struct FourPoints {
  using Inputs = FourPoints;
  static constexpr int kSize = 3;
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
template <int Size>
struct SixPoints {
  using Inputs = SixPoints<3>;  // Their transform does not depend on the size.
  static constexpr int kSize = Size;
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
    const Shorts fourth = Size == 4 ? g[3] : Shorts{};
    const Shorts even[] = {g[0] + g[2], g[0] + 4 * g[2]};
    const Shorts odd[] = {g[1] + fourth, 2 * g[1] + 8 * fourth};
    const Shorts result[] = {6 * g[0],         -4 * (even[0] + odd[0]), -4 * (even[0] - odd[0]),
                             even[1] + odd[1], even[1] - odd[1],        12 * g[Size - 1]};
    __builtin_memcpy(g, result, sizeof g);
  }
  WEFT_INLINE static void output(Products (&m)[kSpan]) {
    const Products even[] = {m[1] + m[2], m[3] + m[4]};
    const Products odd[] = {m[1] - m[2], m[3] - m[4]};
    m[0] += even[0] + even[1];
    m[1] = odd[0] + 2 * odd[1];
    m[2] = even[0] + 4 * even[1];
    m[3] = odd[0] + 8 * odd[1];
    m[kSpan - Size] += 2 * m[5];
  }
};

template <class Form, int Span = Form::kSpan, int Size = Form::kSize>
void transform_filters(const Positions& filters) {
  const std::int64_t stride = filters.stride;
  for (std::int64_t word = 0; word < filters.channels; word += kFloatLanes) {
    float* const data = filters.data + word;
    transform_square<Span, Size, Span, Shorts>(
        [&](int y, int x)
            WEFT_INLINE_LAMBDA { return load<Shorts>(data + (y * Size + x) * stride); },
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

template <class Form, int Span = Form::kSpan, int Outputs = Span - Form::kSize + 1>
void transform_output(const std::uint32_t* products, const TileProduct& product, std::int64_t row) {
  const std::int64_t width = round_up(product.columns, kFloatLanes);
  const OutputTileOf<Code> tile = product.tiles[row];
  const float* const notes = product.panel + Span * Span * product.depth * width;
  const std::int64_t first_filter = product.first_filter;
  for_each_vector(product.columns, [&](std::int64_t column, std::int64_t lanes) WEFT_INLINE_LAMBDA {
    const std::int64_t filter = first_filter + column;
    const Ints bias = wrapping_add(load<Ints>(notes + column), bias_at(tile.to, filter, lanes));
    CodeBlock<Outputs, Outputs> sums;
    transform_square<Span, Span, Outputs, Products, true>(
        [&](int y, int x) WEFT_INLINE_LAMBDA {
          return load<Products>(products + column * Span * Span + (y * Span + x) * kFloatLanes);
        },
        [](auto& line) WEFT_INLINE_LAMBDA { Form::output(line); },
        [&](int y, const auto& line) WEFT_INLINE_LAMBDA {
          unrolled<Outputs>([&](int x) WEFT_INLINE_LAMBDA {
            sums.at[y][x] =
                wrapping_add(bit_cast<Ints>(line[x] * Form::kInverse) >> Form::kLostBits, bias);
          });
        });
    sums.template finish<1>(tile.to, [&](int y, int x) WEFT_INLINE_LAMBDA {
      return Slot{y * tile.line_pixels + x, filter, lanes,
                  (y == 0 || y < tile.lines) && (x == 0 || x < tile.pixels)};
    });
  });
}

template <class Form>
constexpr CodeWinogradForm form() {
  static_assert(Form::kSpan * Form::kSpan <= kMostCodePositions);
  return {Form::kSpan - Form::kSize + 1,
          Form::kSize,
          Form::kSpan,
          Form::kLargestWeight,
          INT32_MAX >> Form::kLostBits,
          transform_filters<Form>,
          transform_input<typename Form::Inputs>,
          transform_output<Form>};
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

namespace weft::cpu {

template <>
CodeWinogradKernels kernels_for<CodeWinogradKernels, WEFT_ISA::kIsa>() {
  using namespace WEFT_ISA;
  return {{form<FourPoints>(), form<SixPoints<3>>(), form<SixPoints<4>>()}};
}

}  // namespace weft::cpu
