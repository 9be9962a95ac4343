// The running maximum of stored vectors, which keeps NaN.

#if MAXIMUM_BY_PTX && !BYTES

// One instruction takes a word of one or two floats.
typedef WORDS Largest;
INLINE Largest largest_of(Stored values) { return PASTE(as_, WORDS)(values); }
INLINE Stored stored_of(Largest largest) { return PASTE(as_, WIDE(T))(largest); }

INLINE Largest larger(Largest first, Largest second) {
  union {
    WORDS all;
    uint words[sizeof(WORDS) / 4];
  } a = {first}, b = {second};
  UNROLLED(int i = 0; i < sizeof(Stored) / 4; ++i) {
    __asm__("max.NaN." WORD_TYPE " %0, %0, %1;" : "+r"(a.words[i]) : "r"(b.words[i]));
  }
  return a.all;
}

#elif MAXIMUM_BY_PTX && WIDTH >= 4

// The even and the odd bytes, unsigned and in 16 bits each, keep their order as float16.
typedef struct {
  uint halves[WIDTH / 2];
} Largest;

typedef union {
  WORDS all;
  uint words[WIDTH / 4];
} Bytes;

INLINE Largest largest_of(Stored values) {
  const Bytes bytes = {PASTE(as_, WORDS)(values) ^ ((T)-1 < 0 ? 0x80808080 : 0)};
  Largest largest;
  UNROLLED(int i = 0; i < WIDTH / 2; ++i) largest.halves[i] = bytes.words[i / 2] >> i % 2 * 8 & 0xff00ff;
  return largest;
}

INLINE Stored stored_of(Largest largest) {
  Bytes bytes;
  UNROLLED(int i = 0; i < WIDTH / 4; ++i) bytes.words[i] = largest.halves[2 * i] | largest.halves[2 * i + 1] << 8;
  return PASTE(as_, WIDE(T))(bytes.all ^ ((T)-1 < 0 ? 0x80808080 : 0));
}

INLINE Largest larger(Largest a, Largest b) {
  UNROLLED(int i = 0; i < WIDTH / 2; ++i) {
    __asm__("max.f16x2 %0, %0, %1;" : "+r"(a.halves[i]) : "r"(b.halves[i]));
  }
  return a;
}

#elif BYTES

typedef Stored Largest;
INLINE Largest largest_of(Stored values) { return values; }
INLINE Stored stored_of(Largest largest) { return largest; }
INLINE Largest larger(Largest a, Largest b) { return max(a, b); }

#else

typedef Lanes Largest;
INLINE Largest largest_of(Stored values) { return WIDEN(values); }
INLINE Stored stored_of(Largest largest) { return NARROW(largest); }
INLINE Largest larger(Largest a, Largest b) { return isnan(b) ? b : AT_LEAST(a, b); }

#endif
