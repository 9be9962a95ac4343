// What elementwise.cl needs for a `TypedElementwise`, at one element per work-item.
//
// The program supplies the storage types X, Y, Z and RESULT, and says which kind RESULT is.

typedef Lane Lanes;
typedef RESULT Out;

Lane lane_cast(Lane x) { return x; }
Lane lane_where(Lane condition, Lane then, Lane otherwise) {
  return condition != 0 ? then : otherwise;
}

#if FLOAT_LANES
#define AS_LANE(T, from) LOAD_##T(from, 0)
#else
#define AS_LANE(T, from) ((Lane)*(from))
#endif
#define load_X(from, step, count) AS_LANE(X, from)
#define load_Y(from, step, count) AS_LANE(Y, from)
#define load_Z(from, step, count) AS_LANE(Z, from)

void store_Out(__global Out* to, long step, int count, Lane value) {
#if BOOL_RESULT
  *to = value != 0;
#elif FLOAT_RESULT
  STORE_RESULT(to, 0, value);
#elif FLOAT_LANES
  *to = isnan(value) ? 0 : PASTE(PASTE(convert_, RESULT), _sat)(value);
#else
  *to = (Out)value;
#endif
}
