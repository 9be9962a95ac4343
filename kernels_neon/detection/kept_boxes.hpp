// The boxes that a suppression has kept so far, laid out for testing a candidate against them all.
#pragma once

#include "kernels_neon/detection/kernels.hpp"
#include "kernels_neon/simd/lane_bits.hpp"

namespace weft::cpu::WEFT_ISA {

// Its corners are in order, and its area is finite.
struct Candidate {
  float x1;
  float y1;
  float x2;
  float y2;
  std::int32_t group;  // Boxes of different groups never suppress each other.

  WEFT_INLINE float area() const { return (x2 - x1) * (y2 - y1); }
};

// Groups are hashed to chains of blocks, so that a candidate meets few boxes of other groups. Or
// each chain is a strip of the plane, so that it meets few boxes that are far away.
class KeptBoxes {
 public:
  // The scratch for `capacity` boxes.
  static std::int64_t bytes(std::int64_t capacity) {
    return (capacity / kBlockBoxes + kChains) * sizeof(Block);
  }

  KeptBoxes(std::byte* scratch, float threshold)
      : unused_(reinterpret_cast<Block*>(scratch)),
        threshold_(threshold),
        share_(0.999F * threshold / (1 + threshold)) {}

  // Before any box is added: most will have their x1 between these, which differ.
  void cut_into_strips(float left, float right) {
    left_ = left;
    strips_per_unit_ = kChains / (right - left);
  }

  WEFT_INLINE bool suppress(const Candidate& box) const {
    if (strips_per_unit_ == 0) return suppress_in(chain_of(box), box);
    // The margin allows for the rounding of widths.
    for (int strip = strip_of(box.x1 - 1.01F * widest_); strip <= strip_of(box.x2); ++strip) {
      if (suppress_in(strip, box)) return true;
    }
    return false;
  }

  WEFT_INLINE void add(const Candidate& box) {
    if (box.x2 - box.x1 > widest_) widest_ = box.x2 - box.x1;
    Block*& last = last_[chain_of(box)];
    if (last == nullptr || last->size == kBlockBoxes) {
      Block*& link = last == nullptr ? first_[chain_of(box)] : last->next;
      last = link = unused_++;
      *last = {};
    }
    const int i = last->size / kFloatLanes;
    const int lane = last->size++ % kFloatLanes;
    last->x1[i][lane] = box.x1;
    last->y1[i][lane] = box.y1;
    last->x2[i][lane] = box.x2;
    last->y2[i][lane] = box.y2;
    last->share[i][lane] = share_ * box.area();
    last->group[i][lane] = box.group;
  }

 private:
  static constexpr int kChains = 128;
  static constexpr int kBlockBoxes = 16;
  static constexpr int kBlockVectors = kBlockBoxes / kFloatLanes;

  // Unused lanes hold an empty box, which overlaps nothing.
  struct Block {
    Floats x1[kBlockVectors];
    Floats y1[kBlockVectors];
    Floats x2[kBlockVectors];
    Floats y2[kBlockVectors];
    Floats share[kBlockVectors];
    Ints group[kBlockVectors];
    Block* next;
    unsigned size;
  };

  WEFT_INLINE int strip_of(float x) const {
    const float place = (x - left_) * strips_per_unit_;
    return place > 0 ? static_cast<int>(place < kChains - 1 ? place : kChains - 1) : 0;
  }
  WEFT_INLINE int chain_of(const Candidate& box) const {
    return strips_per_unit_ == 0 ? box.group & (kChains - 1) : strip_of(box.x1);
  }

  WEFT_INLINE bool suppress_in(int chain, const Candidate& box) const {
    const Floats share = floats(share_ * box.area());
    for (const Block* block = first_[chain]; block != nullptr; block = block->next) {
#pragma GCC unroll 4
      for (int i = 0; i < kBlockVectors; ++i) {
        const Floats width =
            at_most(block->x2[i], floats(box.x2)) - at_least(block->x1[i], floats(box.x1));
        const Floats height =
            at_most(block->y2[i], floats(box.y2)) - at_least(block->y1[i], floats(box.y1));
        const Floats intersection = at_least(width, Floats{}) * height;
        if (lane_bits(intersection > block->share[i] + share) == 0) [[likely]] {
          continue;
        }
        const Floats area = (block->x2[i] - block->x1[i]) * (block->y2[i] - block->y1[i]);
        const Floats ratio = intersection / (area + box.area() - intersection);
        if (lane_bits((ratio > threshold_) & (block->group[i] == box.group)) != 0) return true;
      }
    }
    return false;
  }

  Block* first_[kChains] = {};
  Block* last_[kChains] = {};
  Block* unused_;
  float threshold_;
  // Two boxes pass the threshold t only if they share more than t / (1 + t) of their summed areas.
  // A little less than that, to allow for rounding, rules out most pairs without a division.
  float share_;
  float left_ = 0;
  float strips_per_unit_ = 0;  // Zero while chains go by group.
  float widest_ = 0;
};

}  // namespace weft::cpu::WEFT_ISA
