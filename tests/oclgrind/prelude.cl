// What scripts/check_oclgrind puts ahead of every program, to avoid faults of Oclgrind 21.10
// itself. faults.cl shows each in a correct kernel of one line.

// See `inlines`.
#define always_inline noinline

// See `joins`.
#define JOIN(type, low, high) \
  ((union { __typeof__(+(low)) halves[2]; type whole; }){{low, high}}).whole
