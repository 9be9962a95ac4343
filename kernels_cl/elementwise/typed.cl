// What elementwise.cl needs for a `TypedElementwise`, whose LANE_FORMULA takes single elements.
//
// The program supplies the storage types X, Y, Z and RESULT, and says which kind RESULT is.

typedef struct {
  Lane of[WIDTH];
} Lanes;

typedef RESULT Out;

#define EACH_LANE _Pragma("unroll") for (int i = 0; i < WIDTH; ++i)

Lane lane_cast(Lane x) { return x; }
Lane lane_where(Lane condition, Lane then, Lane otherwise) {
  return condition != 0 ? then : otherwise;
}

#define ALL_LANES(n, T) Lanes x##n
#define ONE_LANE(n, T) x##n.of[i]

Lanes formula(EACH_INPUT(ALL_LANES)) {
  Lanes result;
  EACH_LANE result.of[i] = LANE_FORMULA(EACH_INPUT(ONE_LANE));
  return result;
}

#if FLOAT_LANES
#define AS_LANE(load_float, from) load_float(from, 0)
#else
#define AS_LANE(load_float, from) ((Lane)*(from))
#endif

// The lanes past `count` repeat the last element.
#define DEFINE_LOAD(T)                                                            \
  Lanes load_##T(const __global T* from, long step, int count) {                  \
    Lanes lanes;                                                                  \
    if (step == 0) {                                                              \
      EACH_LANE lanes.of[i] = AS_LANE(LOAD_##T, from);                            \
    } else if (step == 1 && count == WIDTH) {                                     \
      EACH_LANE lanes.of[i] = AS_LANE(LOAD_##T, from + i);                        \
    } else {                                                                      \
      EACH_LANE lanes.of[i] = AS_LANE(LOAD_##T, from + min(i, count - 1) * step); \
    }                                                                             \
    return lanes;                                                                 \
  }

DEFINE_LOAD(X)
#if INPUTS > 1
DEFINE_LOAD(Y)
#endif
#if INPUTS > 2
DEFINE_LOAD(Z)
#endif

void store_lane(__global Out* to, Lane value) {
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

void store_Out(__global Out* to, long step, int count, Lanes lanes) {
  if (step == 1 && count == WIDTH) {
    EACH_LANE store_lane(to + i, lanes.of[i]);
    return;
  }
  EACH_LANE {
    if (i < count) store_lane(to + i * step, lanes.of[i]);
  }
}
