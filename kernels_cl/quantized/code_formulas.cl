// What elementwise.cl needs for `QuantizedArithmetic` and `Lookup`. Scales and tables arrive as one
// more input, so that all nodes of the same types share a program.

// `CodeFormula` of compute/quantized/codes.hpp.
typedef struct {
  uchar multiplies;
  int x_zero_point, y_zero_point;
  float x_factor, y_factor;
  Rounding rounding;
} CodeFormula;

typedef uchar Table;

#define load_CodeFormula(from, step, count) *(from)
#define load_Table(from, step, count) (from)

Lanes combine_codes(Lanes x, Lanes y, CodeFormula f) {
  x -= (float)f.x_zero_point;
  y -= (float)f.y_zero_point;
  const Lanes steps = f.multiplies ? x * y * f.x_factor : x * f.x_factor + y * f.y_factor;
  return CODES_OF(steps, f.rounding);
}

Lanes look_up_bytes(Lanes bytes, const __global Table* table) {
  EachLane each = {bytes};
  for (int i = 0; i < WIDTH; ++i) each.lane[i] = table[(int)each.lane[i]];
  return each.all;
}
