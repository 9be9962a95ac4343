// The one selection and sort of the CPU target.
#pragma once

#include "kernels_neon/detection/keys.hpp"

namespace weft::cpu::WEFT_ISA {

// Keys with the places that they came from.
template <class Key>
struct Shortlist {
  Key* keys;
  Key* indices;
  std::int64_t size;
};

// Finds the greatest of `length` keys. It lives in scratch, as five arrays that each have room for
// a vector past their end.
template <class Key>
class Ranking {
 public:
  static std::int64_t bytes(std::int64_t length) { return 5 * pitch(length) * sizeof(Key); }

  Ranking(std::byte* scratch, std::int64_t length)
      : keys_(reinterpret_cast<Key*>(scratch)), length_(length) {}

  // For the caller to fill. `best` leaves them as they are.
  Key* keys() const { return keys_; }

  // The `k` greatest keys of at least `floor`, or as many as there are, in descending order; equal
  // keys keep their order. `k` is positive.
  Shortlist<Key> best(std::int64_t k, Key floor) const;

 private:
  static std::int64_t pitch(std::int64_t length) { return round_up(length, 16) + 16; }

  Key* keys_;
  std::int64_t length_;
};

}  // namespace weft::cpu::WEFT_ISA
