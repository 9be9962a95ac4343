// The running maximum of stored vectors, which keeps NaN.

#if MAXIMUM_BY_PTX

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
