// The epilogue of products of codes, on a block of registers.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/register_block.hpp"
#include "kernels_neon/simd/ordered_bytes.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA {

// Loads a vector of elements as floats; codes less their zero point.
template <class T>
class FloatReader {
 public:
  WEFT_INLINE explicit FloatReader(Centring /*centring*/, float /*unit*/ = 1) {}

  WEFT_INLINE Floats operator()(const float* from) const { return load<Floats>(from); }
  WEFT_INLINE Floats operator()(const float* from, std::int64_t lanes) const {
    return load_some(from, lanes);
  }
};

// With a byte as its lowest bits, the float 2^23 has grown by that byte; likewise in any `unit`
// that is a power of two.
template <>
class FloatReader<Code> {
 public:
  WEFT_INLINE explicit FloatReader(Centring centring, float unit = 1)
      : flip_(splat<Ints>(bit_cast<std::int32_t>(0x1p23F * unit) | centring.flip)),
        zero_(
            bit_cast<Floats>(splat<Ints>(bit_cast<std::int32_t>(0x1p23F * unit) | centring.zero))) {
  }

  WEFT_INLINE Floats operator()(const Code* from, std::int64_t lanes = kFloatLanes) const {
    return bit_cast<Floats>(widen_bytes(load_first<Vector<Code, kFloatLanes>>(from, lanes)) ^
                            flip_) -
           zero_;
  }

 private:
  Ints flip_;
  Floats zero_;
};

WEFT_INLINE Ints bias_at(const CodeDestination& to, std::int64_t column, std::int64_t lanes) {
  return to.bias != nullptr ? load_first<Ints>(to.bias + column, lanes) : Ints{};
}

// As `store_first`, but where there are masks, no branch asks whether one is needed.
template <class Stretch>
WEFT_INLINE void store_stretch(Code* to, Stretch codes, std::int64_t count) {
  if constexpr (kHasMasks) {
    if (!__builtin_constant_p(count)) return store_masked(to, codes, count);
  }
  store_first(to, codes, count);
}

// Narrows four registers of steps, `steps_at(index, 0 to 3)`, to each of `codes`. After a ReLU,
// most ranges need nothing but the saturation that comes with that.
template <int Count, class StepsAt>
WEFT_INLINE void round_to_codes(const StepsAt& steps_at, const CodeRange& range,
                                Register<Code> (&codes)[Count]) {
  Register<std::int16_t> shorts[2 * Count];
  unrolled<2 * Count>([&](int i) WEFT_INLINE_LAMBDA {
    shorts[i] = rounded_shorts(steps_at(i / 2, i % 2 * 2), steps_at(i / 2, i % 2 * 2 + 1));
  });
  if (range.whole_low != 0) [[unlikely]] {
    unrolled<2 * Count>([&](int i) WEFT_INLINE_LAMBDA {
      shorts[i] = saturated_difference(shorts[i], range.whole_low);
    });
  }
  unrolled<Count>([&](int i) WEFT_INLINE_LAMBDA {
    codes[i] = saturated_bytes(shorts[2 * i], shorts[2 * i + 1]);
  });
  if (kNarrowingSaturates && range.span != 255) [[unlikely]] {
    const auto most = splat<Register<Code>>(range.span);
    unrolled<Count>([&](int i)
                        WEFT_INLINE_LAMBDA { codes[i] = codes[i] < most ? codes[i] : most; });
  }
  if (range.lowest != 0) [[unlikely]] {
    unrolled<Count>([&](int i) WEFT_INLINE_LAMBDA { codes[i] += range.lowest; });
  }
}

// Stores `steps` as codes. Each `Adjacent` registers of a line lie side by side in memory.
template <int Adjacent, int Height, int Width, class SlotOf>
WEFT_INLINE void store_codes(const RegisterBlock<Height, Width>& steps, const CodeRange& range,
                             const CodeDestination& to, const SlotOf& slot_of) {
  constexpr int kSpan = Adjacent == 3 ? 4 : Adjacent;
  constexpr int kStretches = Height * Width / Adjacent;
  constexpr int kAtOnce = 4 / kSpan;
  using Stretch = Vector<Code, kSpan * kFloatLanes>;
  const auto register_at = [&](int stretch, int within) WEFT_INLINE_LAMBDA {
    const int index = smaller(stretch, kStretches - 1) * Adjacent + smaller(within, Adjacent - 1);
    return steps.at[index / Width][index % Width];
  };
  Register<Code> narrowed[ceil_div(kStretches, kAtOnce)];
  round_to_codes(
      [&](int round, int i)
          WEFT_INLINE_LAMBDA { return register_at(round * kAtOnce + i / kSpan, i % kSpan); },
      range, narrowed);
  Code* const data = to.data;
  const std::int64_t stride = to.stride;
  unrolled<ceil_div(kStretches, kAtOnce)>([&](auto round) WEFT_INLINE_LAMBDA {
    const OrderedBytes codes(narrowed[round]);
    unrolled<kAtOnce>([&](auto part) WEFT_INLINE_LAMBDA {
      constexpr int kFirst = (round * kAtOnce + part) * Adjacent;
      if constexpr (kFirst < Height * Width) {
        const Slot slot = slot_of(kFirst / Width, kFirst % Width);
        const Slot last = slot_of(kFirst / Width, kFirst % Width + Adjacent - 1);
        if (!slot.exists) return;
        store_stretch(data + slot.row * stride + slot.column, codes.template part<Stretch, part>(),
                      (Adjacent - 1) * kFloatLanes + last.lanes);
      }
    });
  });
}

// Multiplies by the columns' factors.
template <int Height, int Width, class SlotOf>
WEFT_INLINE void scale(RegisterBlock<Height, Width>& sums, const CodeDestination& to,
                       const SlotOf& slot_of) {
  sums.for_each([&](Floats& sum, int y, int x)
                    WEFT_INLINE_LAMBDA { sum *= load<Floats>(to.factors + slot_of(y, x).column); });
}

// Takes the product's steps through the rest of the epilogue, up to the last rounding, whose range
// it gives.
template <int Height, int Width, class AddResidual>
WEFT_INLINE const CodeRange& to_last_steps(RegisterBlock<Height, Width>& block,
                                           const CodeEpilogue& epilogue,
                                           const AddResidual& add_residual) {
  const auto each = [&](const auto& change) WEFT_INLINE_LAMBDA {
    block.for_each([&](Floats& value, int, int) WEFT_INLINE_LAMBDA { value = change(value); });
  };
  const CodeRange* range = &epilogue.product;
  if (epilogue.rescales) {
    each([&](Floats steps) WEFT_INLINE_LAMBDA {
      return round(clamp(steps, floats(range->low), floats(range->high))) * epilogue.product_factor;
    });
    range = &epilogue.rescaled;
    add_residual();
  }
  if (!kNarrowingSaturates || range->may_overflow) [[unlikely]] {
    each([&](Floats steps) WEFT_INLINE_LAMBDA { return at_most(steps, floats(range->high)); });
  }
  return *range;
}

// From sums that have their bias to stored codes.
template <int Adjacent, int Height, int Width, class SlotOf>
WEFT_INLINE void requantize(RegisterBlock<Height, Width>& sums, const CodeDestination& to,
                            const SlotOf& slot_of) {
  const CodeEpilogue& epilogue = *to.epilogue;
  scale(sums, to, slot_of);
  const CodeRange& range = to_last_steps(sums, epilogue, [&]() WEFT_INLINE_LAMBDA {
    if (to.residual == nullptr) return;
    const FloatReader<Code> read(epilogue.residual);
    sums.for_each_in(to.residual, to.residual_stride, slot_of,
                     [&](Floats& steps, const Code* from, std::int64_t lanes) WEFT_INLINE_LAMBDA {
                       steps += read(from, lanes) * epilogue.residual_factor;
                     });
  });
  store_codes<Adjacent>(sums, range, to, slot_of);
}

// A block of int32 sums.
template <int Height, int Width>
struct CodeBlock : RegisterBlock<Height, Width, Ints> {
  // A line of the block is shorter than one of the cache.
  template <class SlotOf>
  WEFT_INLINE void prefetch_residual(const CodeDestination& to, const SlotOf& slot_of) const {
    RegisterBlock<Height, 1, Ints>{}.prefetch_residual(to, slot_of);
  }

  // As `RegisterBlock::finish`. By default, the registers of a line lie side by side in memory.
  template <int Adjacent = Width <= 4       ? Width
                           : Width % 4 == 0 ? 4
                                            : 1,
            class SlotOf>
  WEFT_INLINE void finish(const CodeDestination& to, const SlotOf& slot_of) {
    if (!to.stores_codes()) return store_words(to, slot_of);
    RegisterBlock<Height, Width> sums = as_floats();
    requantize<Adjacent>(sums, to, slot_of);
  }

  // Stores results of I32 or F32.
  template <class SlotOf>
  WEFT_INLINE void store_words(const CodeDestination& to, const SlotOf& slot_of) {
    if (to.epilogue != nullptr && to.epilogue->type == DataType::F32) [[unlikely]] {
      RegisterBlock<Height, Width> reals = as_floats();
      scale(reals, to, slot_of);
      this->for_each([&](Ints& word, int y, int x)
                         WEFT_INLINE_LAMBDA { word = bit_cast<Ints>(reals.at[y][x]); });
    }
    this->for_each_in(reinterpret_cast<float*>(to.data), to.stride, slot_of,
                      [](Ints word, float* place, std::int64_t lanes) WEFT_INLINE_LAMBDA {
                        store_lanes(place, bit_cast<Floats>(word), lanes);
                      });
  }

  WEFT_INLINE RegisterBlock<Height, Width> as_floats() const {
    RegisterBlock<Height, Width> block;
    block.for_each([&](Floats& value, int y, int x)
                       WEFT_INLINE_LAMBDA { value = convert<float>(this->at[y][x]); });
    return block;
  }
};

// As for floats; `sums` are int32 words.
WEFT_INLINE void finish_row(const float* sums, const std::int32_t* start, const CodeDestination& to,
                            std::int64_t row, std::int64_t columns) {
  const auto finish = [&](std::int64_t column, auto lanes) WEFT_INLINE_LAMBDA {
    CodeBlock<1, 1> result;
    result.at[0][0] =
        wrapping_add(load<Ints>(sums + column),
                     start != nullptr ? load_first<Ints>(start + column, lanes) : Ints{});
    result.finish(to, [&](int, int) WEFT_INLINE_LAMBDA { return Slot{row, column, lanes}; });
  };
  if (columns < kFloatLanes) return finish(0, columns);
  // The last vector overlaps the one before.
  for (std::int64_t next = 0; next < columns; next += kFloatLanes)
    finish(smaller(next, columns - kFloatLanes), kFloatLanes);
}

}  // namespace weft::cpu::WEFT_ISA
