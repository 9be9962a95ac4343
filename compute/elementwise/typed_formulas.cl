// Each `TypedOp`, written once in what OpenCL C and C++ have in common.
//
// `Lane` is a float or an integer, and `Bits` is an unsigned 64-bit integer, in which arithmetic
// wraps. Integers narrower than a lane are extended first and cut afterwards. INTEGER_LANES and
// FLOAT_LANES say which functions are wanted.

bool lane_equal(Lane x, Lane y) { return x == y; }
bool lane_less(Lane x, Lane y) { return x < y; }
bool lane_less_equal(Lane x, Lane y) { return x <= y; }

#if FLOAT_LANES
Lane lane_quantize(Lane x, Lane scale, Lane zero_point) {
  const Lane code = rint(x / scale) + zero_point;
  return code == code ? code : zero_point;  // NOLINT(misc-redundant-expression): false for NaN.
}
Lane lane_dequantize(Lane code, Lane scale, Lane zero_point) { return (code - zero_point) * scale; }
#endif

#if INTEGER_LANES
// All ones below zero, else zero; an unsigned lane is never below zero.
Lane sign_bits(Lane x) { return x >> (8 * sizeof x - 1) >> 1; }
bool is_negative(Lane x) { return sign_bits(x) != 0; }
bool is_minus_one(Lane x) { return is_negative(x) && x == (Lane)-1; }

Lane lane_add(Lane x, Lane y) { return (Bits)x + (Bits)y; }
Lane lane_sub(Lane x, Lane y) { return (Bits)x - (Bits)y; }
Lane lane_mul(Lane x, Lane y) { return (Bits)x * (Bits)y; }
Lane lane_minimum(Lane x, Lane y) { return x < y ? x : y; }
Lane lane_maximum(Lane x, Lane y) { return x < y ? y : x; }
Lane lane_and(Lane x, Lane y) { return x & y; }
Lane lane_or(Lane x, Lane y) { return x | y; }
Lane lane_xor(Lane x, Lane y) { return x ^ y; }
Lane lane_shift_left(Lane x, Lane y) { return (Bits)y < 8 * sizeof x ? (Bits)x << y : 0; }
Lane lane_shift_right(Lane x, Lane y) { return (Bits)y < 8 * sizeof x ? x >> y : sign_bits(x); }

// Dividing by zero may trap, and so may dividing the lowest number by -1.
Lane lane_div(Lane x, Lane y) { return y == 0 || is_minus_one(y) ? lane_mul(x, y) : x / y; }
Lane lane_fmod(Lane x, Lane y) { return y == 0 || is_minus_one(y) ? 0 : x % y; }

Lane lane_mod(Lane x, Lane y) {
  const Lane rest = lane_fmod(x, y);
  return rest != 0 && is_negative(rest ^ y) ? rest + y : rest;
}

Lane lane_pow(Lane x, Lane y) {
  if (is_negative(y) && x != 1 && !is_minus_one(x)) return 0;
  Lane power = 1;
  for (Bits left = y; left != 0; left >>= 1) {
    if ((left & 1) != 0) power = lane_mul(power, x);
    x = lane_mul(x, x);
  }
  return power;
}
#endif
