// Elements of any type as vectors of keys; see `KeyCoding`.
#pragma once

#include "kernels_neon/detection/kernels.hpp"
#include "kernels_neon/simd/permute.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA {

// Elements are handled as unsigned integers of their size.
template <class Element>
using KeyFor = std::conditional_t<sizeof(Element) == 8, std::int64_t, std::int32_t>;

template <class Key>
inline constexpr Key kGreatestKey = std::make_unsigned_t<Key>(-1) >> 1;

template <class Key>
inline constexpr Key kLeastKey = ~kGreatestKey<Key>;

template <class Element>
class KeyReader {
 public:
  using Key = KeyFor<Element>;
  using Keys = Register<Key>;
  static constexpr int kLanes = kLanesOf<Keys>;

  WEFT_INLINE explicit KeyReader(const detection::KeyCoding& coding)
      : infinity_(splat<Keys>(coding.infinity)),
        nan_(splat<Keys>(coding.nan)),
        flip_(splat<Keys>(coding.flip)),
        is_float_(coding.infinity != 0) {}

  // The keys of `count` elements that lie `step` apart. Any further lanes mean nothing.
  WEFT_INLINE Keys operator()(const Element* from, std::int64_t step, std::int64_t count) const {
    const Bits bits =
        step == 1 ? widen(load_first<Elements>(from, count)) : gather(from, step, count);
    Keys keys = bit_cast<Keys>(bits << 8 * (sizeof(Key) - sizeof(Element)));
    if (is_float_) {
      const Keys magnitude = keys & kGreatestKey<Key>;
      keys = magnitude > infinity_ ? nan_ : keys < 0 ? -magnitude : magnitude;
    }
    return keys ^ flip_;
  }

 private:
  using Unsigned = std::make_unsigned_t<Key>;
  using Bits = Register<Unsigned>;
  using Elements = Vector<Element, kLanes>;

  WEFT_INLINE static Bits widen(Elements elements) {
    if constexpr (sizeof(Element) == 1) return bit_cast<Bits>(widen_bytes(elements));
    return convert<Unsigned>(elements);
  }

  WEFT_INLINE static Bits gather(const Element* from, std::int64_t step, std::int64_t count) {
    if (count < kLanes) {
      Unsigned lanes[kLanes] = {};
      for (int lane = 0; lane < count; ++lane) lanes[lane] = load<Element>(from + lane * step);
      return load<Bits>(lanes);
    }
    return [&]<int... kLane>(std::integer_sequence<int, kLane...>) __attribute__((always_inline)) {
      return Bits{load<Element>(from + kLane * step)...};
    }(std::make_integer_sequence<int, kLanes>{});
  }

  Keys infinity_;
  Keys nan_;
  Keys flip_;
  bool is_float_;
};

// Writes the keys of `count` elements that lie `step` apart, and nothing past them.
template <class Element>
void read_keys(const detection::KeyCoding& coding, const Element* from, std::int64_t step,
               std::int64_t count, KeyFor<Element>* keys) {
  const KeyReader<Element> reader(coding);
  for_each_vector<KeyReader<Element>::kLanes>(count, [&](std::int64_t at, auto lanes) {
    store_first(keys + at, reader(from + at * step, step, lanes), lanes);
  });
}

// Calls `body` with a value of the unsigned type of `bytes`, which is 1, 2 or 4.
template <class Body>
WEFT_INLINE void with_narrow_element(std::int64_t bytes, const Body& body) {
  if (bytes == 1) return body(std::uint8_t{});
  if (bytes == 2) return body(std::uint16_t{});
  body(std::uint32_t{});
}

}  // namespace weft::cpu::WEFT_ISA
