// Orders, in which the element to pick is the best and NaN is better still. Each gives:
//   encode(bits, flip), decode(lanes, flip)
//   kIdentity, combine(a, b)   the worst value, and the better of two
//   challenge(best, term)      takes `term` where it is strictly better, and says where that is
//   key(lanes)                 integers, signed or not, that grow as the lanes get better
//   Numbers                    a cheaper `challenge` and `key`, for terms that are not float32 NaNs
#pragma once

#include <limits>

#include "kernels_neon/simd/accumulate.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

template <class Integer>
struct IntegerOrder {
  using Element = std::make_unsigned_t<Integer>;
  using Lane = Integer;
  using Numbers = IntegerOrder;
  using Lanes = Register<Lane>;
  static constexpr Lane kIdentity = std::numeric_limits<Lane>::min();

  WEFT_INLINE static Lanes encode(Register<Element> bits, Element flip) {
    return bit_cast<Lanes>(bits) ^ static_cast<Lane>(flip ^ kIdentity);
  }
  WEFT_INLINE static auto decode(Lanes lanes, Element flip) {
    return bit_cast<Register<Element>>(lanes ^ static_cast<Lane>(flip ^ kIdentity));
  }
  WEFT_INLINE static Lanes combine(Lanes a, Lanes b) { return a > b ? a : b; }
  WEFT_INLINE static auto challenge(Lanes& best, Lanes term) {
    const auto better = term > best;
    best = combine(best, term);
    return better;
  }
  WEFT_INLINE static Lanes key(Lanes lanes) { return lanes; }
};

// Floats as integers, with one key for both zeros and one for every NaN. Numbers of the better sign
// keep their bits and the others are mirrored below them, which takes three instructions if the
// keys are signed for the greatest and unsigned for the least.
template <class Unsigned, bool Least>
struct FloatKeys : IntegerOrder<std::conditional_t<Least, Unsigned, std::make_signed_t<Unsigned>>> {
  using Lane = typename FloatKeys::IntegerOrder::Lane;
  using Lanes = Register<Lane>;
  using Bits = Register<Unsigned>;
  static constexpr Unsigned kSign = Unsigned{1} << (8 * sizeof(Unsigned) - 1);
  static constexpr Unsigned kInfinity = sizeof(Unsigned) == 2 ? 0x7c00 : 0x7f800000;
  static constexpr Unsigned kWorst = Least ? kInfinity : kSign | kInfinity;
  static constexpr auto kIdentity = static_cast<Lane>(kSign - kWorst);

  WEFT_INLINE static Lanes encode(Bits bits, Unsigned /*flip*/) {
    // With the other signedness, NaNs of both signs lie above the better infinity.
    using Other = Register<std::conditional_t<Least, std::make_signed_t<Unsigned>, Unsigned>>;
    const auto nan = bit_cast<Other>(splat<Bits>((kWorst ^ kSign) + 1));
    const auto kept = bit_cast<Other>(bits);
    return bit_cast<Lanes>(bits) <= static_cast<Lane>(kWorst)
               ? bit_cast<Lanes>(kSign - bits)
               : bit_cast<Lanes>(kept < nan ? kept : nan);
  }
  WEFT_INLINE static Bits decode(Lanes keys, Unsigned /*flip*/) {
    constexpr auto kHighestMirrored = static_cast<Lane>(Least ? kSign : ~Unsigned{0});
    const auto bits = bit_cast<Bits>(keys);
    return keys <= kHighestMirrored ? kSign - bits : bits;
  }
};

template <bool Least>
using HalfOrder = FloatKeys<std::uint16_t, Least>;

template <bool Least>
struct FloatOrder {
  using Element = std::uint32_t;
  using Lane = float;
  using Bits = Register<Element>;
  static constexpr Lane kIdentity = Least ? __builtin_inff() : -__builtin_inff();

  struct Numbers {
    WEFT_INLINE static Ints challenge(Floats& best, Floats term) {
      const Floats before = best;
      best = Least ? at_most(before, term) : at_least(before, term);
      return bit_cast<Ints>(best) != bit_cast<Ints>(before);
    }
    WEFT_INLINE static Floats key(Floats lanes) { return lanes; }
  };

  WEFT_INLINE static Floats encode(Bits bits, Element /*flip*/) { return bit_cast<Floats>(bits); }
  WEFT_INLINE static Bits decode(Floats lanes, Element /*flip*/) { return bit_cast<Bits>(lanes); }
  WEFT_INLINE static Floats combine(Floats a, Floats b) {
    if constexpr (kIsa == Isa::NEON) return Least ? minimum(a, b) : maximum(a, b);
    return extreme_or_ones<Least>(a, b);
  }
  WEFT_INLINE static Ints challenge(Floats& best, Floats term) {
    const Floats before = best;
    if constexpr (kIsa == Isa::NEON) {  // Its maximum may swap one zero or NaN for another.
      // NOLINTNEXTLINE(misc-redundant-expression): false for NaN.
      const Ints better = (before == before) & ~(Least ? term >= before : term <= before);
      best = combine(before, term);
      return better;
    } else {  // No comparison lies between one `best` and the next; they are slow on x86.
      best = extreme_or_ones<Least>(before, term);
      return bit_cast<Ints>(best) != bit_cast<Ints>(before);
    }
  }
  WEFT_INLINE static auto key(Floats lanes) {
    return FloatKeys<Element, Least>::encode(bit_cast<Bits>(lanes), 0);
  }
};

}  // namespace weft::cpu::WEFT_ISA::reduction
