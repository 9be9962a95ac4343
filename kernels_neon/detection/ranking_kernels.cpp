// Selection never moves most keys. The k-th greatest of a few times k group maxima is a bar that at
// least k keys reach, and seldom many more; only those are collected and sorted.
#include "kernels_neon/detection/ranking.hpp"
#include "kernels_neon/simd/fold.hpp"
#include "kernels_neon/simd/lane_bits.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

template <class Key>
constexpr int kLanes = kLanesOf<Register<Key>>;

// In bits. A digit has about as many values as there are keys, while its table fits L1 with ease.
constexpr int kWidestDigit = 11;

constexpr auto kGreater = [](auto a, auto b) { return a > b ? a : b; };
constexpr auto kLesser = [](auto a, auto b) { return a < b ? a : b; };

template <class Key>
WEFT_INLINE std::int64_t count_reaching(const Key* keys, std::int64_t count, Key bar) {
  Register<Key> sums{};
#pragma GCC unroll 4
  for (std::int64_t at = 0; at < count; at += kLanes<Key>) {
    sums += load<Register<Key>>(keys + at) < bar;
  }
  return count + fold_lanes(sums, [](auto a, auto b) { return a + b; });
}

template <class Key>
WEFT_INLINE Key greatest_up_to(const Key* keys, std::int64_t count, Key ceiling) {
  auto greatest = splat<Register<Key>>(kLeastKey<Key>);
  for (std::int64_t at = 0; at < count; at += kLanes<Key>) {
    const auto some = load<Register<Key>>(keys + at);
    greatest = some > ceiling ? greatest : kGreater(greatest, some);
  }
  return fold_lanes(greatest, kGreater);
}

template <class Key>
WEFT_INLINE Key least_of(const Key* keys, std::int64_t count) {
  auto least = load<Register<Key>>(keys);
  for (std::int64_t at = 0; at < count; at += kLanes<Key>) {
    least = kLesser(least, load<Register<Key>>(keys + at));
  }
  return fold_lanes(least, kLesser);
}

// A bar that `k` of the keys reach, and few more unless they tie; or else `floor`. The keys are
// whole vectors, and more than `k`.
template <class Key>
Key find_bar(const Key* keys, std::int64_t count, std::int64_t k, Key floor) {
  Key high = greatest_up_to(keys, count, kGreatestKey<Key>);
  // Stepping down from key to key takes fewer rounds than a bisection does, up to here on Zen 4.
  if (k <= 4) {
    while (k > 1 && count_reaching(keys, count, high) < k) {
      high = greatest_up_to<Key>(keys, count, high - 1);
    }
    return kGreater(high, floor);
  }

  Key low = kGreater(least_of(keys, count), floor);
  const std::int64_t enough = k + k / 8 + 2;
  if (low == floor && count_reaching(keys, count, low) <= enough) return low;
  while (low < high) {
    const Key middle = (low | high) - ((low ^ high) >> 1);  // Rounded up, without overflow.
    const std::int64_t reaching = count_reaching(keys, count, middle);
    if (reaching >= k && reaching <= enough) return middle;
    low = reaching < k ? low : middle;
    high = reaching < k ? middle - 1 : high;
  }
  return low;
}

// A bar that none of the `k` best falls below. Keys past the last whole vector need no say in it.
template <class Key>
Key raise_floor(const Shortlist<Key>& list, std::int64_t k, Key floor, Key* maxima) {
  using Keys = Register<Key>;
  const std::int64_t count = list.size / kLanes<Key> * kLanes<Key>;
  const std::int64_t groups = round_up(kGreater(4 * k, std::int64_t{64}), kLanes<Key>);
  if (count <= k + k / 4) return floor;
  if (count < 2 * groups) return find_bar(list.keys, count, k, floor);

  const Key* keys = list.keys;
  for (std::int64_t at = 0; at < groups; at += kLanes<Key>)
    store(maxima + at, load<Keys>(keys + at));
  for (std::int64_t start = groups; start < count; start += groups) {
    const std::int64_t end = kLesser(groups, count - start);
#pragma GCC unroll 4
    for (std::int64_t at = 0; at < end; at += kLanes<Key>) {
      store(maxima + at, kGreater(load<Keys>(maxima + at), load<Keys>(keys + start + at)));
    }
  }
  return find_bar(maxima, groups, k, floor);
}

// Copies the keys that reach `bar`. Once there are `k`, one that merely ties with it cannot win.
// Null indices stand for 0, 1, 2 and so on.
template <class Key>
Shortlist<Key> collect(Shortlist<Key> from, std::int64_t k, Key bar, Shortlist<Key> to) {
  const Key strict_bar = bar < kGreatestKey<Key> ? bar + 1 : bar;
  to.size = 0;
  for (std::int64_t at = 0; at < from.size; at += kLanes<Key>) {
    std::uint32_t hits = lane_bits(load<Register<Key>>(from.keys + at) >= bar);
    if (hits == 0) [[likely]] {
      continue;
    }
    if (from.size - at < kLanes<Key>) hits &= (1U << (from.size - at)) - 1;
    for (; hits != 0; hits &= hits - 1) {
      const std::int64_t place = at + __builtin_ctz(hits);
      to.keys[to.size] = from.keys[place];
      to.indices[to.size++] = from.indices != nullptr ? from.indices[place] : place;
    }
    if (to.size < k) continue;
    if (bar == kGreatestKey<Key>) break;
    bar = strict_bar;
  }
  return to;
}

// Each key goes straight to its place, which is the number of keys that beat it.
template <class Key>
Shortlist<Key> sort_by_counting(Shortlist<Key> from, Shortlist<Key> to) {
  using Keys = Register<Key>;
  for (std::int64_t at = 0; at < from.size; at += kLanes<Key>) {
    const Keys keys = load<Keys>(from.keys + at);
    const Keys numbers = kLaneNumbers<Keys> + static_cast<Key>(at);
    const std::int64_t end = kLesser(at + kLanes<Key>, from.size);
    Keys places{};
    for (Key other = 0; other < at; ++other) places -= from.keys[other] >= keys;
    for (Key other = at; other < end; ++other) {
      places -= other < numbers ? from.keys[other] >= keys : from.keys[other] > keys;
    }
    for (Key other = end; other < from.size; ++other) places -= from.keys[other] > keys;
    for (std::int64_t i = at; i < end; ++i) {
      to.keys[places[i - at]] = from.keys[i];
      to.indices[places[i - at]] = from.indices[i];
    }
  }
  to.size = from.size;
  return to;
}

// Moves the keys into the order of one digit of their distance below `top`.
template <class Key>
void sort_by_digit(Shortlist<Key> from, Shortlist<Key> to, Key top, int shift, int width) {
  using Distance = std::make_unsigned_t<Key>;
  const std::int32_t values = 1 << width;
  const auto digit_of = [=](Key key) {
    return (Distance(top) - Distance(key)) >> shift & (values - 1);
  };
  std::int32_t next[1 << kWidestDigit];
  __builtin_memset(next, 0, values * sizeof *next);
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < from.size; ++i) ++next[digit_of(from.keys[i])];
#pragma GCC unroll 8
  for (std::int32_t value = 0, total = 0; value < values; ++value) {
    total += next[value];
    next[value] = total - next[value];
  }
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < from.size; ++i) {
    const Key key = from.keys[i];
    const Key index = from.indices[i];
    const std::int32_t place = next[digit_of(key)]++;
    to.keys[place] = key;
    to.indices[place] = index;
  }
}

// A radix sort from the lowest digit up, over only the bits in which the keys differ.
template <class Key>
Shortlist<Key> sort_by_digits(Shortlist<Key> from, Shortlist<Key> to) {
  using Keys = Register<Key>;
  const std::int64_t count = round_up(from.size, kLanes<Key>);
  store(from.keys + from.size, splat<Keys>(from.keys[0]));
  Keys differences{};
  for (std::int64_t at = 0; at < count; at += kLanes<Key>) {
    differences |= load<Keys>(from.keys + at) ^ from.keys[0];
  }
  const Key top = greatest_up_to(from.keys, count, kGreatestKey<Key>);
  const std::uint64_t range = std::uint64_t(top) - std::uint64_t(least_of(from.keys, count));
  if (range == 0) return from;

  const int lowest = __builtin_ctzll(fold_lanes(differences, [](Keys a, Keys b) { return a | b; }));
  const int bits = 64 - __builtin_clzll(range) - lowest;
  const int widest = kLesser(64 - __builtin_clzll(from.size), kWidestDigit);
  const int width = ceil_div(bits, ceil_div(bits, widest));
  to.size = from.size;
  for (int shift = lowest; shift < lowest + bits; shift += width) {
    sort_by_digit(from, to, top, shift, width);
    const Shortlist<Key> sorted = to;
    to = from;
    from = sorted;
  }
  return from;
}

}  // namespace

template <class Key>
Shortlist<Key> Ranking<Key>::best(std::int64_t k, Key floor) const {
  const auto array = [&](int number) { return keys_ + number * pitch(length_); };
  const Shortlist<Key> spares[] = {{array(1), array(2), 0}, {array(3), array(4), 0}};
  Shortlist<Key> list = {keys_, nullptr, length_};
  int spare = 0;
  // One round is the rule. If the best keys crowd into few groups, it still drops most others.
  do {
    floor = raise_floor(list, k, floor, spares[spare].keys);
    list = collect(list, k, floor, spares[spare]);
    spare ^= 1;
  } while (list.size > 2 * k + 4 * kLanes<Key>);

  // An estimate of the vector comparisons that take as long as a radix sort's tables do.
  constexpr std::int64_t kMostComparisons = 1024;
  list = list.size * list.size <= kMostComparisons * kLanes<Key>
             ? sort_by_counting(list, spares[spare])
             : sort_by_digits(list, spares[spare]);
  list.size = kLesser(list.size, k);
  return list;
}

template class Ranking<std::int32_t>;
template class Ranking<std::int64_t>;

}  // namespace weft::cpu::WEFT_ISA
