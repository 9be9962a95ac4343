#include "kernels_neon/detection/ranking.hpp"
#include "kernels_neon/simd/lane_bits.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

using namespace detection;

// The most that are ranked with a list in each lane.
constexpr std::int64_t kFew = 16;

// A list per lane wins if the lanes fill from one load, or if the lists are short. The bound is
// about where their costs on Zen 4 should meet.
bool ranks_side_by_side(const TopKPlan& plan) {
  const Lists& lists = plan.lists;
  return plan.k <= kFew && lists.inner >= 4 &&
         (lists.steps.inner == 1 || lists.length * (plan.k + 4) <= 800);
}

// One outer index of the tensors.
template <class Element>
class Slab {
 public:
  using Key = KeyFor<Element>;
  using Keys = Register<Key>;

  Slab(const TopKCall& call, std::int64_t outer)
      : plan_(call.plan),
        steps_(plan_.lists.steps),
        input_(static_cast<const Element*>(call.input) + steps_.at(outer, 0, 0)),
        values_(static_cast<Element*>(call.values) + outer * plan_.output.outer),
        indices_(call.indices + outer * plan_.output.outer) {}

  void rank_one(std::int64_t list, std::byte* scratch) const {
    const Ranking<Key> ranking(scratch, plan_.lists.length);
    read_keys(plan_.lists.coding, input_ + list * steps_.inner, steps_.item, plan_.lists.length,
              ranking.keys());
    const Shortlist<Key> best = ranking.best(plan_.k, kLeastKey<Key>);
    for (std::int64_t place = 0; place < best.size; ++place) put(list, place, best.indices[place]);
  }

  // An insertion sort in each lane.
  void rank_side_by_side(Range lists) const {
    const KeyReader<Element> reader(plan_.lists.coding);
    const Element* first = input_ + lists.begin * steps_.inner;
    const std::int64_t k = plan_.k;
    Keys keys[kFew];
    Keys indices[kFew];
    for (Key item = 0; item < plan_.lists.length; ++item) {
      const Keys arriving = reader(first + item * steps_.item, steps_.inner, lists.size());
      // Far enough into the lists, it is rare for any lane to change.
      if (item > 64 * k && lane_bits(arriving > keys[k - 1]) == 0) continue;
      Keys key = arriving;
      Keys index = splat<Keys>(item);
      for (std::int64_t place = 0; place < (item < k ? item : k); ++place) {
        const Keys held_key = keys[place];
        const Keys held_index = indices[place];
        keys[place] = arriving > held_key ? key : held_key;
        indices[place] = arriving > held_key ? index : held_index;
        key = arriving > held_key ? held_key : key;
        index = arriving > held_key ? held_index : index;
      }
      if (item >= k) continue;
      keys[item] = key;
      indices[item] = index;
    }
    for (std::int64_t place = 0; place < k; ++place) {
      for (int lane = 0; lane < lists.size(); ++lane) {
        put(lists.begin + lane, place, indices[place][lane]);
      }
    }
  }

 private:
  WEFT_INLINE void put(std::int64_t list, std::int64_t place, std::int64_t index) const {
    const std::int64_t at = list * plan_.output.inner + place * plan_.output.item;
    __builtin_memcpy(values_ + at, input_ + list * steps_.inner + index * steps_.item,
                     sizeof(Element));
    indices_[at] = static_cast<std::int32_t>(index);
  }

  TopKPlan plan_;
  Steps steps_;
  const Element* input_;
  Element* values_;
  std::int32_t* indices_;
};

std::int64_t scratch_bytes(const TopKPlan& plan) {
  if (ranks_side_by_side(plan)) return 0;
  return plan.lists.coding.bytes == 8 ? Ranking<std::int64_t>::bytes(plan.lists.length)
                                      : Ranking<std::int32_t>::bytes(plan.lists.length);
}

void top_k(const TopKCall& call, std::int64_t outer, Range inner) {
  const auto rank = [&]<class Element>(Element /*element*/) {
    constexpr int kLanes = KeyReader<Element>::kLanes;
    const Slab<Element> slab(call, outer);
    if (ranks_side_by_side(call.plan)) {
      for (std::int64_t list = inner.begin; list < inner.end; list += kLanes) {
        slab.rank_side_by_side({list, list + kLanes < inner.end ? list + kLanes : inner.end});
      }
    } else {
      for (std::int64_t list = inner.begin; list < inner.end; ++list) {
        slab.rank_one(list, call.scratch);
      }
    }
  };
  if (call.plan.lists.coding.bytes == 8) return rank(std::uint64_t{});
  with_narrow_element(call.plan.lists.coding.bytes, rank);
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::TopKKernels weft::cpu::kernels_for<weft::cpu::TopKKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::scratch_bytes, WEFT_ISA::top_k};
}
