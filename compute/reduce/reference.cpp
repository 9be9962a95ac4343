#include <algorithm>
#include <cmath>
#include <limits>

#include "compute/elements.hpp"
#include "compute/integers.hpp"
#include "compute/reduce/log_product.hpp"
#include "compute/reduce/reduce.hpp"

namespace weft {
namespace {

// `view` with only the `wanted` axes.
TensorView with_axes(const TensorView& view, std::bitset<kMaxRank> wanted) {
  TensorView result = view;
  result.info.shape = result.info.strides = {};
  for (int axis = 0; axis < view.info.rank(); ++axis) {
    if (!wanted[axis]) continue;
    result.info.shape.push_back(view.info.shape[axis]);
    result.info.strides.push_back(view.info.strides[axis]);
  }
  return result;
}

// Calls `body(number)` for each element in row-major order. `Number` is double or int64.
template <class Number, class Body>
void for_each_number(const TensorView& terms, const Body& body) {
  for_each_index(terms.info.shape, [&](const Dims& index) {
    const std::byte* element = address_of(terms, index);
    if (terms.info.type == DataType::I64) {
      body(static_cast<Number>(load_integer(element, DataType::I64)));
    } else {
      body(static_cast<Number>(load_number(element, terms.info.type)));
    }
  });
}

// The index of the first NaN, or else of the first extreme, and that element.
template <class Number>
std::pair<std::int64_t, Number> pick(const TensorView& terms, bool least) {
  using Limits = std::numeric_limits<Number>;
  Number best = least ? Limits::max() : Limits::lowest();
  if (Limits::has_infinity) best = least ? Limits::infinity() : -Limits::infinity();
  std::int64_t best_index = 0;
  std::int64_t index = 0;
  for_each_number<Number>(terms, [&](Number number) {
    if (!std::isnan(best) && (std::isnan(number) || (least ? number < best : number > best))) {
      best = number;
      best_index = index;
    }
    ++index;
  });
  return {best_index, best};
}

template <class Number>
void store_pick(Reduction kind, const TensorView& terms, void* to, DataType type) {
  const auto [index, number] = pick<Number>(terms, reduce::picks_least(kind));
  if (reduce::gives_index(kind)) return store_wrapped(to, type, index);
  if (type == DataType::I64) return store_wrapped(to, type, static_cast<std::int64_t>(number));
  store_number(to, type, static_cast<double>(number));
}

// The sum, sum of squares or product of the elements less their zero point. Integers wrap.
template <class Number, class Total>
Number accumulate(Reduction kind, const TensorView& terms) {
  Total total = kind == Reduction::PRODUCT ? 1 : 0;
  for_each_number<Number>(terms, [&](Number number) {
    const auto term = static_cast<Total>(number - terms.info.quantization.zero_point());
    if (kind == Reduction::PRODUCT) {
      total *= term;
    } else {
      total += kind == Reduction::SUM_SQUARES ? term * term : term;
    }
  });
  return static_cast<Number>(total);
}

// Computes one result from its terms.
using Formula = std::function<void(const TensorView& terms, void* result)>;

Formula quantized_product(const TensorInfo& input, const TensorInfo& output, std::int64_t count) {
  const reduce::LogTable table = reduce::make_log_table(input, output, count);
  return [=](const TensorView& terms, void* result) {
    std::uint64_t total = 0;
    for_each_number<std::int64_t>(terms, [&](std::int64_t code) {
      total = reduce::multiply_logs(total, table.logs[static_cast<std::uint8_t>(code)]);
    });
    store_number(result, output.type, steps_of(total, table) + output.quantization.zero_point());
  };
}

Formula quantized_sum(const Reduce& op, const TensorInfo& input, const TensorInfo& output) {
  const float factor = reduce::requantization_factor(op, input, output);
  return [=](const TensorView& terms, void* result) {
    const auto sum = static_cast<float>(accumulate<std::int64_t, std::uint64_t>(op.kind, terms));
    store_number(result, output.type,
                 double{std::nearbyint(sum * factor)} + output.quantization.zero_point());
  };
}

Formula formula_for(const Reduce& op, const TensorInfo& input, const TensorInfo& output) {
  const Reduction kind = op.kind;
  const DataType type = output.type;
  const std::int64_t count = reduce::term_count(op, input.shape);
  const std::int64_t divisor = kind == Reduction::MEAN ? count : 1;
  if (reduce::picks_one(kind)) {
    const auto store = is_float(input.type) ? store_pick<double> : store_pick<std::int64_t>;
    return [=](const TensorView& terms, void* result) { store(kind, terms, result, type); };
  }
  if (is_float(type)) {
    return [=](const TensorView& terms, void* result) {
      const auto total = accumulate<double, double>(kind, terms);
      store_number(result, type, total / static_cast<double>(divisor));
    };
  }
  if (size_of(type) == 1) {
    return kind == Reduction::PRODUCT ? quantized_product(input, output, count)
                                      : quantized_sum(op, input, output);
  }
  return [=](const TensorView& terms, void* result) {
    const auto total = accumulate<std::int64_t, std::uint64_t>(kind, terms);
    store_wrapped(result, type, total / std::max<std::int64_t>(divisor, 1));
  };
}

}  // namespace

template <>
void reference(const Reduce& op, Views inputs, Views outputs) {
  const auto reduced = reduce::reduced_axes(op, inputs[0].info.rank());
  const TensorView firsts = with_axes(inputs[0], ~reduced);
  const TensorView results = op.keep_dims ? with_axes(outputs[0], ~reduced) : outputs[0];
  const Formula formula = formula_for(op, inputs[0].info, outputs[0].info);
  TensorView terms = with_axes(inputs[0], reduced);
  for_each_index(results.info.shape, [&](const Dims& index) {
    terms.data = address_of(firsts, index);
    formula(terms, address_of(results, index));
  });
}

}  // namespace weft
