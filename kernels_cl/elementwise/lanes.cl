// WIDTH elements of any storage type as one float vector. For each type T, named as in `DataType`:
//
//   Lanes load_T(from, step, count)      the lanes past `count` repeat the last element
//   void store_T(to, step, count, value)
//
// Elements lie `step` apart, and `count` is from 1 to WIDTH. Codes convert without their scale.

#define WIDE(name) PASTE(name, WIDTH)
typedef WIDE(float) Lanes;

typedef union {
  Lanes all;
  float lane[WIDTH];
} EachLane;

Lanes from_halves(WIDE(ushort) bits) { return WIDE(vload_half)(0, (const half*)&bits); }
Lanes from_bfloats(WIDE(ushort) bits) { return WIDE(as_float)(WIDE(convert_uint)(bits) << 16); }

WIDE(ushort) to_halves(Lanes value) {
  WIDE(ushort) bits;
  PASTE(WIDE(vstore_half), _rte)(value, 0, (half*)&bits);
  return bits;
}

WIDE(ushort) to_bfloats(Lanes value) {
  const EachLane each = {value};
  ushort bits[WIDTH];
  for (int i = 0; i < WIDTH; ++i) bits[i] = to_bfloat16(each.lane[i]);
  return WIDE(vload)(0, bits);
}

#define IS_ALIGNED(pointer) ((size_t)(pointer) % (WIDTH * sizeof(*(pointer))) == 0)

#define DEFINE_LANES(T, Stored, widen, narrow)                                     \
  typedef Stored T;                                                                \
  typedef union {                                                                  \
    WIDE(Stored) all;                                                              \
    Stored lane[WIDTH];                                                            \
  } Each_##T;                                                                      \
                                                                                   \
  Lanes load_##T(const __global T* from, long step, int count) {                   \
    if (step == 0) return widen((WIDE(Stored))(*from));                            \
    if (step == 1 && count == WIDTH) {                                             \
      if (IS_ALIGNED(from)) return widen(*(const __global WIDE(Stored)*)from);     \
      return widen(WIDE(vload)(0, from));                                          \
    }                                                                              \
    Each_##T each;                                                                 \
    for (int i = 0; i < WIDTH; ++i) each.lane[i] = from[min(i, count - 1) * step]; \
    return widen(each.all);                                                        \
  }                                                                                \
                                                                                   \
  void store_##T(__global T* to, long step, int count, Lanes value) {              \
    const Each_##T each = {narrow(value)};                                         \
    if (step != 1 || count != WIDTH) {                                             \
      for (int i = 0; i < WIDTH; ++i) {                                            \
        if (i < count) to[i * step] = each.lane[i];                                \
      }                                                                            \
    } else if (IS_ALIGNED(to)) {                                                   \
      *(__global WIDE(Stored)*)to = each.all;                                      \
    } else {                                                                       \
      WIDE(vstore)(each.all, 0, to);                                               \
    }                                                                              \
  }

DEFINE_LANES(f32, float, , )
DEFINE_LANES(f16, ushort, from_halves, to_halves)
DEFINE_LANES(bf16, ushort, from_bfloats, to_bfloats)
DEFINE_LANES(i8, char, WIDE(convert_float), PASTE(WIDE(convert_char), _sat_rte))
DEFINE_LANES(u8, uchar, WIDE(convert_float), PASTE(WIDE(convert_uchar), _sat_rte))
