// The kernels' side of an `End`.
#pragma once

#include "kernels_neon/copy/kernels.hpp"
#include "kernels_neon/simd/lanes.hpp"
#include "kernels_neon/simd/steering.hpp"
#include "kernels_neon/simd/table.hpp"

namespace weft::cpu::WEFT_ISA {

// An end, in registers as far as they go.
template <End::Shape kShape>
class EndWriter {
 public:
  using Picked = Vector<std::uint8_t, kShape.pieces * kShape.piece_bytes <= 16 ? 16 : End::kBytes>;

  WEFT_INLINE explicit EndWriter(const End& end)
      : bytes_(end.bytes), to_(end.to), fill_(load<Picked>(end.fill)) {
#pragma GCC unroll 4
    for (int i = 0; i < kShape.windows; ++i) {
      windows_[i] = end.windows[i];
      indices_[i] = load<Picked>(end.indices[i]);
    }
  }

  WEFT_INLINE bool exists() const { return bytes_ != 0; }

  WEFT_INLINE Picked pick(const std::byte* from) const {
    Picked picked = kShape.fills ? fill_ : Picked{};
#pragma GCC unroll 4
    for (int i = 0; i < kShape.windows; ++i) {
      const auto window = load_table<Picked>(from + windows_[i]);
      picked |= lookup<1>(&window, indices_[i]);
    }
    return picked;
  }

  // Where the pieces of a row go, but for the offsets of the planes.
  WEFT_INLINE std::byte* target(std::byte* to) const { return to + to_; }

  WEFT_INLINE static auto piece(Picked picked, int index) {
    using Word = UnsignedOfSize<kShape.piece_bytes>;
    return bit_cast<Vector<Word, sizeof(Picked) / sizeof(Word)>>(picked)[index];
  }

  // For an end of one piece.
  WEFT_INLINE void write(const std::byte* from, std::byte* to) const {
    if (!exists()) return;
    const Picked picked = pick(from);
    if (kShape.piece_bytes == End::kWordBytes || bytes_ == End::kWordBytes) {
      store(target(to), piece(picked, 0));
    } else if (bytes_ == 16) {
      store(target(to), pick_lanes<0, 1>(picked, picked, std::make_index_sequence<16>{}));
    } else {
      store(target(to), picked);
    }
  }

 private:
  int bytes_;
  std::int64_t to_;
  std::int64_t windows_[kShape.windows];
  Picked indices_[kShape.windows];
  Picked fill_;
};

}  // namespace weft::cpu::WEFT_ISA
