// The Fourier transform, and the operators that turn complex numbers into real ones.
#include <weft/weft.hpp>

#include "compute/shape_rules.hpp"
#include "graph/import/indexing.hpp"
#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {
namespace {

using Op = Operator&;

// Over the last two axes, whose lengths are input 1; the last keeps half of its bins.
Value real_transform_2d(Op op) {
  require_rank(op.input(0).info(), "the input", 2, kMaxRank - 1);
  require_shape(op.input(1).info(), "the lengths", {2});
  const Dims lengths = op.dims(1);
  const Value rows = dft(stack({op.input(0)}, -1), {.length = lengths[1], .one_sided = true});
  const bool is_one_row = lengths[0] == 1 && rows.shape()[-3] == 1;
  return is_one_row ? rows : dft(rows, {.axis = -3, .length = lengths[0]});
}

const Value& complex_input(Op op) {
  const Value& x = op.input(0);
  require(op.declared_inputs[0].is_complex, "the input is {}; expected complex numbers", x.info());
  return x;
}

Value part(Op op, int index) {
  const Value& x = complex_input(op);
  return slice_at(x, x.shape().rank() - 1, index);
}

Value magnitude(Op op) { return sqrt(reduce_sum_squares(complex_input(op), {-1})); }

}  // namespace

Translators spectrum_translators() {
  return {
      {"COMPLEX_ABS", single(magnitude, Takes::COMPLEX)},
      {"IMAG", single([](Op op) { return part(op, 1); }, Takes::COMPLEX)},
      {"REAL", single([](Op op) { return part(op, 0); }, Takes::COMPLEX)},
      {"RFFT2D", single(real_transform_2d, Takes::COMPLEX).reading({1})},
  };
}

}  // namespace weft::tflite
