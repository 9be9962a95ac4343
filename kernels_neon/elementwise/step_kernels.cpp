#include "kernels_neon/elementwise/step_kernels.hpp"

#include "kernels_neon/simd/exp.hpp"
#include "kernels_neon/simd/power.hpp"
#include "kernels_neon/simd/prefetch.hpp"
#include "kernels_neon/simd/stream.hpp"
#include "kernels_neon/simd/transcendental.hpp"
#include "kernels_neon/simd/trigonometric.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

struct VectorMath {
  using Value = Floats;
  WEFT_INLINE static Floats number(float value) { return floats(value); }
  WEFT_INLINE static Floats abs(Floats x) { return WEFT_ISA::abs(x); }
  WEFT_INLINE static Floats sqrt(Floats x) { return WEFT_ISA::sqrt(x); }
  WEFT_INLINE static Floats exp(Floats x) { return WEFT_ISA::exp(x); }
  WEFT_INLINE static Floats quick_exp(Floats x) { return WEFT_ISA::quick_exp(x); }
  WEFT_INLINE static Floats expm1(Floats x) { return WEFT_ISA::expm1(x); }
  WEFT_INLINE static Floats log(Floats x) { return WEFT_ISA::log(x); }
  WEFT_INLINE static Floats log1p(Floats x) { return WEFT_ISA::log1p(x); }
  WEFT_INLINE static Floats erf(Floats x) { return WEFT_ISA::erf(x); }
  WEFT_INLINE static Floats tanh(Floats x) { return WEFT_ISA::tanh(x); }
  WEFT_INLINE static Floats gelu(Floats x) { return WEFT_ISA::gelu(x); }
  WEFT_INLINE static Floats times_sigmoid(Floats factor, Floats x) {
    return WEFT_ISA::times_sigmoid(factor, x);
  }
  WEFT_INLINE static Floats floor(Floats x) { return WEFT_ISA::floor(x); }
  WEFT_INLINE static Floats round(Floats x) { return WEFT_ISA::round(x); }
  WEFT_INLINE static Floats sin(Floats x) { return sine(x, 0); }
  WEFT_INLINE static Floats cos(Floats x) { return sine(x, 1); }
  WEFT_INLINE static Floats asin(Floats x) { return WEFT_ISA::asin(x); }
  WEFT_INLINE static Floats acos(Floats x) { return WEFT_ISA::acos(x); }
  WEFT_INLINE static Floats atan(Floats x) { return WEFT_ISA::atan(x); }
  WEFT_INLINE static Floats pow(Floats x, Floats y) { return WEFT_ISA::pow(x, y); }
  WEFT_INLINE static Floats fmod(Floats x, Floats y) { return WEFT_ISA::fmod(x, y); }
  WEFT_INLINE static Floats at_least(Floats x, Floats low) { return WEFT_ISA::at_least(x, low); }
  WEFT_INLINE static Floats at_most(Floats x, Floats top) { return WEFT_ISA::at_most(x, top); }
  WEFT_INLINE static Floats minimum(Floats x, Floats y) { return WEFT_ISA::minimum(x, y); }
  WEFT_INLINE static Floats maximum(Floats x, Floats y) { return WEFT_ISA::maximum(x, y); }
  WEFT_INLINE static Floats if_negative(Floats x, Floats then, Floats otherwise) {
    return x < 0 ? then : otherwise;
  }
};

template <ElementOp op>
struct Function {
  using enum ElementOp;
  // Only a formula of a few instructions is slowed by its loop.
  static constexpr int kUnroll =
      op == ABS || op == RELU || op == CLAMP || (arity(op) == 2 && op != POW && op != FMOD) ? 4 : 1;
  static constexpr bool kReadsZ = false;

  WEFT_INLINE static Floats of(Floats x, Floats y, Floats /*z*/, Floats alpha, Floats beta) {
    return formula<op, VectorMath, Floats>(x, y, alpha, beta);
  }
};

template <StepPair pair>
struct Composition {
  static constexpr int kUnroll = 4;
  static constexpr bool kReadsZ = arity(pair.second) > 1;
  WEFT_INLINE static Floats of(Floats x, Floats y, Floats z, Floats alpha, Floats beta) {
    const Floats between = Function<pair.first>::of(x, y, z, alpha, beta);
    return Function<pair.second>::of(between, z, z, alpha, beta);
  }
};

struct Identity {
  static constexpr int kUnroll = 1;
  static constexpr bool kReadsZ = false;
  WEFT_INLINE static Floats of(Floats x, Floats, Floats, Floats, Floats) { return x; }
};

enum class Form { ABSENT, PLAIN, UNIFORM };

// One row of an operand.
template <Form form>
class Row {
 public:
  WEFT_INLINE Row(FloatRows rows, std::int64_t row) : fetches_(rows.fetches) {
    if constexpr (form == Form::PLAIN) data_ = rows.data + row * rows.stride;
    if constexpr (form == Form::UNIFORM) uniform_ = floats(rows.data[row * rows.stride]);
  }

  WEFT_INLINE Floats at(std::int64_t column, std::int64_t count) const {
    return form == Form::PLAIN ? load_first<Floats>(data_ + column, count) : uniform_;
  }

  template <int Count>
  WEFT_INLINE void prefetch(std::int64_t column) const {
    if constexpr (form == Form::PLAIN) prefetch_run<Count>(fetches_, data_ + column);
  }

 private:
  bool fetches_;
  const float* data_ = nullptr;
  Floats uniform_ = {};
};

// Stores a vector, and says how far on the next one starts. Only aligned vectors are streamed, and
// none that another store overlaps.
WEFT_INLINE std::int64_t put(float* to, Floats value, bool streams, std::int64_t room) {
  const std::int64_t skew =
      streams ? bit_cast<std::uintptr_t>(to) / sizeof(float) % kFloatLanes : 0;
  if (streams && skew == 0 && room >= kFloatLanes) {
    store_streaming(to, value);
  } else {
    store(to, value);
  }
  return kFloatLanes - skew;
}

// A row's last vector may overlap the one before it, so it is read before that one is written: the
// result may replace an operand. Reading it any earlier would stall on memory not yet prefetched.
template <class F, Form x_form, Form y_form>
void step(const StepArguments& arguments) {
  constexpr int kTurn = F::kUnroll * kFloatLanes;
  const StepArguments a = arguments;
  const Floats alpha = floats(a.alpha);
  const Floats beta = floats(a.beta);
  const std::int64_t last_count = a.columns < kFloatLanes ? a.columns : kFloatLanes;
  const std::int64_t last = a.columns - last_count;
  // On a Zen 4, streaming made exp, sigmoid and GELU a fifth slower.
  const bool streams = kCanStream && F::kUnroll > 1 && a.streams;
  const std::int64_t unrolled = streams ? 0 : a.columns % kTurn == 0 ? a.columns : last;
  for (std::int64_t row = 0; row < a.rows; ++row) {
    const Row<x_form> x(a.x, row);
    const Row<y_form> y(a.y, row);
    const Row<y_form> z(a.z, row);
    float* const result = a.result.data + row * a.result.stride;
    const auto at = [&](std::int64_t column,
                        std::int64_t count = kFloatLanes) __attribute__((always_inline)) {
      return F::of(x.at(column, count), y.at(column, count), z.at(column, count), alpha, beta);
    };
    std::int64_t column = 0;
    for (; column + kTurn <= unrolled; column += kTurn) {
      x.template prefetch<kTurn>(column);
      y.template prefetch<kTurn>(column);
      if constexpr (F::kReadsZ) z.template prefetch<kTurn>(column);
      prefetch_run<kTurn>(a.result.fetches, result + column);
      Floats values[F::kUnroll];
#pragma GCC unroll 4
      for (int i = 0; i < F::kUnroll; ++i) values[i] = at(column + i * kFloatLanes);
#pragma GCC unroll 4
      for (int i = 0; i < F::kUnroll; ++i) store(result + column + i * kFloatLanes, values[i]);
    }
    if (column == a.columns) continue;
    const Floats ending = at(last, last_count);
    while (column < last) column += put(result + column, at(column), streams, last - column);
    store_first(result + last, ending, last_count);
  }
}

template <ElementOp op>
constexpr StepForms forms() {
  using enum Form;
  using F = Function<op>;
  if constexpr (arity(op) == 0) return {};
  if constexpr (arity(op) == 1) return {step<F, PLAIN, ABSENT>, nullptr, nullptr};
  if constexpr (commutes(op)) {
    return {step<F, PLAIN, PLAIN>, nullptr, step<F, PLAIN, UNIFORM>};
  } else if constexpr (arity(op) == 2) {
    return {step<F, PLAIN, PLAIN>, step<F, UNIFORM, PLAIN>, step<F, PLAIN, UNIFORM>};
  }
}

template <StepPair pair>
constexpr StepForms pair_forms() {
  using enum Form;
  return {step<Composition<pair>, PLAIN, PLAIN>, nullptr, step<Composition<pair>, PLAIN, UNIFORM>};
}

template <int... ops, int... pairs>
constexpr StepKernels step_kernels(std::integer_sequence<int, ops...>,
                                   std::integer_sequence<int, pairs...>) {
  using enum Form;
  return {{forms<static_cast<ElementOp>(ops)>()...},
          {pair_forms<kStepPairs[pairs]>()...},
          {step<Identity, PLAIN, ABSENT>, step<Identity, UNIFORM, ABSENT>, nullptr},
          kCanStream ? finish_streaming : nullptr};
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::StepKernels weft::cpu::kernels_for<weft::cpu::StepKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return WEFT_ISA::step_kernels(EveryElementOp{},
                                std::make_integer_sequence<int, kStepPairCount>{});
}
