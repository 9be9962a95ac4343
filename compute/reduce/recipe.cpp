#include "compute/reduce/recipe.hpp"

#include <algorithm>

#include "compute/message.hpp"
#include "compute/reduce/reduce.hpp"

namespace weft::reduce {
namespace {

// Float32 products of factors near 1 round downwards more often than not: by 1e-10 a factor, for
// factors within a thousandth of it.
constexpr std::int64_t kMostPlainFactors = 1 << 14;

Algebra algebra_of(Reduction kind) {
  if (picks_one(kind)) return gives_index(kind) ? Algebra::POSITION : Algebra::EXTREME;
  if (kind == Reduction::PRODUCT) return Algebra::PRODUCT;
  return kind == Reduction::SUM_SQUARES ? Algebra::SQUARES : Algebra::SUM;
}

int bits_of(DataType type) { return 8 * static_cast<int>(size_of(type)); }

bool needs_wide_totals(Reduction kind, DataType type, std::int64_t terms) {
  if (gives_index(kind)) return terms + kIndexSlack > std::int64_t{1} << (32 - bits_of(type));
  if (type == DataType::F32 && kind == Reduction::PRODUCT) return terms > kMostPlainFactors;
  if (picks_one(kind) || is_float(type)) return false;
  if (type == DataType::I32) return kind == Reduction::MEAN;
  return algebra_of(kind) != Algebra::SUM || terms > kMostTerms / 255;
}

std::uint32_t flip_for(Reduction kind, DataType type) {
  const std::uint32_t sign = 1U << (bits_of(type) - 1);
  if (is_float(type)) return picks_least(kind) ? sign : 0;
  if (type == DataType::I32 && !picks_one(kind) && kind != Reduction::MEAN) return 0;
  return (type == DataType::U8 ? 0 : sign) ^ (picks_least(kind) ? sign | (sign - 1) : 0);
}

}  // namespace

std::string refusal_of(const Reduce& reduce, const Signature& signature) {
  using enum DataType;
  const TensorInfo& input = signature.inputs[0];
  if (input.type == BF16 || size_of(input.type) == 8) {
    return message("the input has type {}; the kernels take f32, f16, i32, u8 or i8", input.type);
  }
  const std::int64_t terms = term_count(reduce, input.shape);
  if (terms > kMostTerms && !is_float(signature.outputs[0].type)) {
    return message("each result has {} terms; the kernels take at most {}", terms, kMostTerms);
  }
  return {};
}

Recipe make_recipe(const Reduce& reduce, const Signature& signature) {
  const TensorInfo& input = signature.inputs[0];
  const TensorInfo& output = signature.outputs[0];
  const std::int64_t terms = term_count(reduce, input.shape);
  Recipe recipe;
  recipe.algebra = algebra_of(reduce.kind);
  recipe.input = input.type;
  recipe.output = output.type;
  recipe.terms = terms;
  recipe.wide = needs_wide_totals(reduce.kind, input.type, terms);
  recipe.flip = flip_for(reduce.kind, input.type);
  if (picks_one(reduce.kind)) return recipe;

  if (size_of(input.type) == 1) {
    recipe.input_zero = input.quantization.zero_point() + static_cast<int>(recipe.flip);
    recipe.output_zero = output.quantization.zero_point() + static_cast<int>(recipe.flip);
    recipe.bias = recipe.algebra == Algebra::SUM ? terms * recipe.input_zero : 0;
    recipe.factor = requantization_factor(reduce, input, output);
  } else if (reduce.kind == Reduction::MEAN) {
    recipe.bias = terms * recipe.flip;
    recipe.divisor = is_float(input.type) ? terms : std::max<std::int64_t>(terms, 1);
  }
  return recipe;
}

}  // namespace weft::reduce
