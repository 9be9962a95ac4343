// The running maximum of stored vectors, which keeps NaN.

#if MAXIMUM_BY_PTX

// One instruction takes a word of one or two floats. Unsigned bytes in 16 bits keep their order as
// float16.
#if BYTES
#define LEAST_BYTE ((T)((T)-1 < 0 ? -128 : 0))
typedef WIDE(ushort) Largest;
INLINE Largest largest_of(Stored values) {
  return WIDE(convert_ushort)(WIDE(as_uchar)(values ^ (Stored)LEAST_BYTE));
}
INLINE Stored stored_of(Largest largest) {
  return PASTE(as_, WIDE(T))(WIDE(convert_uchar)(largest)) ^ (Stored)LEAST_BYTE;
}
#else
typedef WORDS Largest;
INLINE Largest largest_of(Stored values) { return PASTE(as_, WORDS)(values); }
INLINE Stored stored_of(Largest largest) { return PASTE(as_, WIDE(T))(largest); }
#endif

INLINE Largest larger(Largest first, Largest second) {
  union {
    Largest all;
    uint words[sizeof(Largest) / 4];
  } a = {first}, b = {second};
  UNROLLED(int i = 0; i < sizeof(Largest) / 4; ++i) {
    __asm__("max.NaN." WORD_TYPE " %0, %0, %1;" : "+r"(a.words[i]) : "r"(b.words[i]));
  }
  return a.all;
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
