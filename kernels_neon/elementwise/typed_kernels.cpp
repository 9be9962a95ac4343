// The block's length is a constant, so the compiler turns the plain loops here into vector code.
#include "kernels_neon/elementwise/typed_kernels.hpp"

#include <limits>

#include "kernels_neon/simd/accumulate.hpp"
#include "kernels_neon/simd/narrowing.hpp"
#include "kernels_neon/simd/prefetch.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

using Bits = std::uint64_t;
using Bool = std::uint8_t;

template <class Lane>
struct Formulas {
  static Lane rint(Lane x) { return round(x); }
#define FLOAT_LANES 1
#define INTEGER_LANES 1
#include "compute/elementwise/typed_formulas.cl"

  // x86 cannot shift each byte by its own count, so each bit of that shifts by a constant.
  template <auto shift>
  Lane in_stages(Lane x, Lane y) {
    if constexpr (sizeof(Lane) > 1) return (this->*shift)(x, y);
    const auto stage = [&](Lane from, Lane bit) -> Lane {
      return (y & bit) != 0 ? (this->*shift)(from, bit) : from;
    };
    const Lane shifted = stage(stage(stage(x, 1), 2), 4);
    return y < 8 ? shifted : 0;
  }
};

// Calls `body(i)` for every `Step`th element of a block. It prefetches for the blocks it is given.
template <int Step = 1, class Result, class X, class Y = char, class Z = char>
WEFT_INLINE void for_each_element(const auto& body, Fetches fetches, const Result* result,
                                  const X* x, const Y* y = nullptr, const Z* z = nullptr) {
  constexpr int kRun = kFetchesRuns ? kCacheLine : kTypedBlock;
  for (std::int64_t start = 0; start < kTypedBlock; start += kRun) {
    prefetch_run<kRun>(fetches.x, x + start);
    if constexpr (!std::is_same_v<Y, char>) prefetch_run<kRun>(fetches.y, y + start);
    if constexpr (!std::is_same_v<Z, char>) prefetch_run<kRun>(fetches.z, z + start);
    prefetch_run<kRun>(fetches.result, result + start);
    for (std::int64_t i = 0; i < kRun; i += Step) body(start + i);
  }
}

template <class From, class To, auto convert_one>
[[gnu::flatten]] void each(const void* __restrict x, const void*, const void*,
                           void* __restrict result, Fetches fetches) {
  const auto* const from = static_cast<const From*>(x);
  auto* const to = static_cast<To*>(result);
  for_each_element([=](std::int64_t i) { to[i] = convert_one(from[i]); }, fetches, to, from);
}

template <class Lane, class Result, auto formula>
[[gnu::flatten]] void each_pair(const void* __restrict x, const void* __restrict y, const void*,
                                void* __restrict result, Fetches fetches) {
  const auto* const left = static_cast<const Lane*>(x);
  const auto* const right = static_cast<const Lane*>(y);
  auto* const to = static_cast<Result*>(result);
  for_each_element([=](std::int64_t i) { to[i] = (Formulas<Lane>{}.*formula)(left[i], right[i]); },
                   fetches, to, left, right);
}

// A conversion of the lanes from element `i` on. Its x is stored as `X`.
template <auto formula, class X>
WEFT_INLINE Floats converted(const void* x, const void* y, const void* z, std::int64_t i) {
  return (Formulas<Floats>{}.*formula)(load_floats(static_cast<const X*>(x) + i),
                                       load_floats(static_cast<const float*>(y) + i),
                                       load_floats(static_cast<const float*>(z) + i));
}

constexpr auto kQuantize = &Formulas<Floats>::lane_quantize;
constexpr auto kDequantize = &Formulas<Floats>::lane_dequantize;

template <auto formula, class X = float>
[[gnu::flatten]] void each_code(const void* x, const void* y, const void* z, void* result,
                                Fetches fetches) {
  auto* const to = static_cast<float*>(result);
  for_each_element<kFloatLanes>(
      [=](std::int64_t i) { store(to + i, converted<formula, X>(x, y, z, i)); }, fetches, to,
      static_cast<const X*>(x));
}

// With `OneScale` the conversion does the rounding, and the zero point joins the 16-bit lanes.
template <int Lowest, bool OneScale>
[[gnu::flatten]] void quantize_bytes(const void* x, const void* y, const void* z, void* result,
                                     Fetches fetches) {
  const auto* const from = static_cast<const float*>(x);
  auto* const to = static_cast<std::uint8_t*>(result);
  const Floats scale = floats(load<float>(y));
  const auto low = static_cast<std::int16_t>(OneScale ? Lowest - load<float>(z) : Lowest);
  const Floats high = floats(static_cast<float>(low + 255));
  const auto steps = [=](std::int64_t i) {
    if constexpr (!OneScale) return at_most(converted<kQuantize, float>(x, y, z, i), high);
    return extreme_or<true>(high, load<Floats>(from + i) / scale, at_most(Floats{}, high));
  };
  const auto quantize = [=](std::int64_t i) {
    const Floats quarters[] = {steps(i), steps(i + kFloatLanes), steps(i + 2 * kFloatLanes),
                               steps(i + 3 * kFloatLanes)};
    store(to + i, rounded_bytes_above(quarters, low) + static_cast<std::uint8_t>(Lowest));
  };
  for_each_element<kVectorBytes>(quantize, fetches, to, from);
}

BlockKernel to_bytes(DataType type, bool one_scale) {
  if (type == DataType::I8)
    return one_scale ? quantize_bytes<-128, true> : quantize_bytes<-128, false>;
  return one_scale ? quantize_bytes<0, true> : quantize_bytes<0, false>;
}

BlockKernel from_bytes(DataType type) {
  return type == DataType::I8 ? each_code<kDequantize, std::int8_t>
                              : each_code<kDequantize, std::uint8_t>;
}

template <class From, class To>
To plainly(From x) {
  return static_cast<To>(x);
}

template <class From>
Bool is_true(From x) {
  return x != 0;
}

template <class To>
To truncated(float x) {
  constexpr To kLowest = std::numeric_limits<To>::min();
  constexpr To kHighest = std::numeric_limits<To>::max();
  if (x >= static_cast<float>(kHighest)) return kHighest;
  if (x > static_cast<float>(kLowest)) return static_cast<To>(x);
  return x < 0 ? kLowest : 0;
}

template <class T>
[[gnu::flatten]] void widen_floats(const void* x, const void*, const void*, void* result,
                                   Fetches fetches) {
  const auto* const from = static_cast<const T*>(x);
  auto* const to = static_cast<float*>(result);
  for_each_element<kFloatLanes>([=](std::int64_t i) { store(to + i, load_floats(from + i)); },
                                fetches, to, from);
}

template <class T>
WEFT_INLINE void store_cast(T* to, Floats value) {
  if constexpr (std::is_same_v<T, std::int32_t>) {
    const Ints inside = convert<T>(abs(value) < 0x1p31F ? value : Floats{});
    store(to, value >= 0x1p31F ? INT32_MAX : value <= -0x1p31F ? INT32_MIN : inside);
  } else {
    if constexpr (std::is_integral_v<T>) {
      const Floats whole = floor(abs(value));
      value = value < 0 ? -whole : whole;
    }
    store_floats(to, value);
  }
}

template <class T>
[[gnu::flatten]] void narrow_floats(const void* x, const void*, const void*, void* result,
                                    Fetches fetches) {
  const auto* const from = static_cast<const float*>(x);
  auto* const to = static_cast<T*>(result);
  for_each_element<kFloatLanes>([=](std::int64_t i) { store_cast(to + i, load<Floats>(from + i)); },
                                fetches, to, from);
}

// Calls `body` with a value of the C++ type that stores an integer type or BOOL.
template <class Body>
BlockKernel with_integer(DataType type, const Body& body) {
  switch (type) {
    case DataType::I8: return body(std::int8_t{});
    case DataType::I16: return body(std::int16_t{});
    case DataType::U16: return body(std::uint16_t{});
    case DataType::I32: return body(std::int32_t{});
    case DataType::U32: return body(std::uint32_t{});
    case DataType::I64: return body(std::int64_t{});
    case DataType::U64: return body(std::uint64_t{});
    default: return body(std::uint8_t{});
  }
}

// Calls `body` with an unsigned value of the type's size.
template <class Body>
auto with_size(DataType type, const Body& body) {
  switch (size_of(type)) {
    case 1: return body(std::uint8_t{});
    case 2: return body(std::uint16_t{});
    case 4: return body(std::uint32_t{});
    default: return body(std::uint64_t{});
  }
}

template <class From, class To>
constexpr BlockKernel kPlainly = each<From, To, plainly<From, To>>;

BlockKernel to_lanes(DataType type, DataType lanes) {
  if (type == DataType::F32) return kPlainly<float, float>;
  if (type == DataType::F16) return widen_floats<Half>;
  if (type == DataType::BF16) return widen_floats<BFloat16>;
  return with_integer(type, [=]<class T>(T) {
    return lanes == DataType::F32 ? kPlainly<T, float> : kPlainly<T, Bits>;
  });
}

BlockKernel from_lanes(DataType type, DataType lanes) {
  if (lanes != DataType::F32) {
    if (type == DataType::BOOL) return each<Bits, Bool, is_true<Bits>>;
    return with_size(type, []<class T>(T) { return kPlainly<Bits, T>; });
  }
  if (type == DataType::BOOL) return each<float, Bool, is_true<float>>;
  if (type == DataType::F16) return narrow_floats<Half>;
  if (type == DataType::BF16) return narrow_floats<BFloat16>;
  return with_integer(type, []<class T>(T) -> BlockKernel {
    if constexpr (sizeof(T) <= 2 || std::is_same_v<T, std::int32_t>) {
      return narrow_floats<T>;
    } else {
      return each<float, T, truncated<T>>;
    }
  });
}

// The compiler moves between words and truths in steps of two, and each of those crosses the parts
// of a register.
template <class T>
constexpr bool kResizesTruths = kRegisterParts > 1 && sizeof(T) == sizeof(std::int32_t);

template <class Lane, TypedOp op>
[[gnu::flatten]] void compare_words(const void* x, const void* y, const void*, void* result,
                                    Fetches) {
  const auto compare = [=](std::int64_t i) {
    const auto left = load<Register<Lane>>(static_cast<const Lane*>(x) + i);
    const auto right = load<Register<Lane>>(static_cast<const Lane*>(y) + i);
    return op == TypedOp::EQUAL  ? left == right
           : op == TypedOp::LESS ? left < right
                                 : left <= right;
  };
#pragma GCC unroll 2
  for (std::int64_t i = 0; i < kTypedBlock; i += kVectorBytes) {
    const Ints masks[] = {compare(i), compare(i + kFloatLanes), compare(i + 2 * kFloatLanes),
                          compare(i + 3 * kFloatLanes)};
    store(static_cast<Bool*>(result) + i, mask_bytes(masks) & 1);
  }
}

template <class Lane, TypedOp op, auto formula>
constexpr BlockKernel comparing() {
  if constexpr (kResizesTruths<Lane>) {
    return compare_words<Lane, op>;
  } else {
    return each_pair<Lane, Bool, formula>;
  }
}

template <class Lane>
BlockKernel comparison(TypedOp op) {
  using enum TypedOp;
  using F = Formulas<Lane>;
  if (op == EQUAL) return comparing<Lane, EQUAL, &F::lane_equal>();
  if (op == LESS) return comparing<Lane, LESS, &F::lane_less>();
  return comparing<Lane, LESS_EQUAL, &F::lane_less_equal>();
}

// Where the sign makes no difference, both kinds of lane share the unsigned loop.
template <class Lane>
BlockKernel integer_function(TypedOp op) {
  using F = Formulas<Lane>;
  using U = std::make_unsigned_t<Lane>;
  using Either = Formulas<U>;
  switch (op) {
    case TypedOp::ADD: return each_pair<U, U, &Either::lane_add>;
    case TypedOp::SUB: return each_pair<U, U, &Either::lane_sub>;
    case TypedOp::MUL: return each_pair<U, U, &Either::lane_mul>;
    case TypedOp::AND: return each_pair<U, U, &Either::lane_and>;
    case TypedOp::OR: return each_pair<U, U, &Either::lane_or>;
    case TypedOp::XOR: return each_pair<U, U, &Either::lane_xor>;
    case TypedOp::SHIFT_LEFT:
      return each_pair<U, U, &Either::template in_stages<&Either::lane_shift_left>>;
    case TypedOp::SHIFT_RIGHT:
      return each_pair<Lane, Lane, &F::template in_stages<&F::lane_shift_right>>;
    case TypedOp::DIV: return each_pair<Lane, Lane, &F::lane_div>;
    case TypedOp::FMOD: return each_pair<Lane, Lane, &F::lane_fmod>;
    case TypedOp::MOD: return each_pair<Lane, Lane, &F::lane_mod>;
    case TypedOp::POW: return each_pair<Lane, Lane, &F::lane_pow>;
    case TypedOp::MINIMUM: return each_pair<Lane, Lane, &F::lane_minimum>;
    case TypedOp::MAXIMUM: return each_pair<Lane, Lane, &F::lane_maximum>;
    default: return comparison<Lane>(op);
  }
}

BlockKernel function(TypedOp op, DataType lanes) {
  if (op == TypedOp::QUANTIZE) return each_code<kQuantize>;
  if (op == TypedOp::DEQUANTIZE) return each_code<kDequantize>;
  if (lanes == DataType::F32) return comparison<float>(op);
  if (size_of(lanes) == 1) return integer_function<std::uint8_t>(op);
  if (lanes == DataType::I32) return integer_function<std::int32_t>(op);
  return lanes == DataType::U64 ? integer_function<Bits>(op) : integer_function<std::int64_t>(op);
}

template <class T>
[[gnu::flatten]] void choose(const void* __restrict x, const void* __restrict y,
                             const void* __restrict z, void* __restrict result, Fetches fetches) {
  const auto* const conditions = static_cast<const Bool*>(x);
  const auto* const if_true = static_cast<const T*>(y);
  const auto* const if_false = static_cast<const T*>(z);
  auto* const to = static_cast<T*>(result);
  if constexpr (kResizesTruths<T>) {
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < kTypedBlock; i += kFloatLanes) {
      const Ints truths = widen_bytes(load<Vector<Bool, kFloatLanes>>(conditions + i));
      store(to + i, truths == 0 ? load<Ints>(if_false + i) : load<Ints>(if_true + i));
    }
    return;
  }
  const auto choose_one = [=](std::int64_t i) {
    const T then = if_true[i];
    const T otherwise = if_false[i];
    to[i] = conditions[i] != 0 ? then : otherwise;
  };
  for_each_element(choose_one, fetches, to, conditions, if_true, if_false);
}

template <class T>
void copy_run(const void* from, std::int64_t from_step, void* to, std::int64_t to_step,
              std::int64_t count) {
  const T* const source = static_cast<const T*>(from);
  T* const target = static_cast<T*>(to);
  constexpr int kLanes = kLanesOf<Register<T>>;
  if (to_step != 1 || from_step < 0 || from_step > 1 || count < kLanes) {
    for (std::int64_t i = 0; i < count; ++i) target[i * to_step] = source[i * from_step];
  } else if (from_step == 1) {
    __builtin_memcpy(to, from, count * sizeof(T));
  } else {
    const auto repeated = splat<Register<T>>(*source);
    for (std::int64_t i = 0; i < count - kLanes; i += kLanes) store(target + i, repeated);
    store(target + count - kLanes, repeated);
  }
}

BlockKernel where(DataType type) {
  return with_size(type, []<class T>(T) -> BlockKernel { return choose<T>; });
}

CopyRun copy_run_of(DataType type) {
  return with_size(type, []<class T>(T) -> CopyRun { return copy_run<T>; });
}

constexpr TypedKernels kTypedKernels{to_lanes,   from_lanes, function,   to_bytes,
                                     from_bytes, where,      copy_run_of};

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::TypedKernels
weft::cpu::kernels_for<weft::cpu::TypedKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return WEFT_ISA::kTypedKernels;
}
