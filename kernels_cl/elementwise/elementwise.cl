// A chain over tensors that broadcast. Each work-item takes WIDTH steps of the innermost loop.
//
// The program supplies `formula`, the output's type OUT, the number of INPUTS, and EACH_INPUT(F),
// which lists F(number, type) with commas between.

#define MAX_RANK 8

// Loops are innermost first.
typedef struct {
  long strides[INPUTS + 1][MAX_RANK];  // The output's come last.
  uint extents[MAX_RANK];              // The first is counted in work-items.
  uint rank;
  uint columns;
  uint items;
} Loops;

#define PARAMETER(n, T) TENSOR(const T, x##n)
#define OPEN_INPUT(n, T) OPEN(x##n)
#define LOAD_INPUT(n, T) load_##T(x##n + offsets[n], loops.strides[n][0], count)

__kernel void elementwise(EACH_INPUT(PARAMETER), TENSOR(OUT, out), const Loops loops) {
  uint rest = get_global_id(0);
  if (rest >= loops.items) return;
  EACH_INPUT(OPEN_INPUT);
  OPEN(out);

  long offsets[INPUTS + 1] = {0};
  int count = 0;
#pragma unroll
  for (uint axis = 0; axis < MAX_RANK; ++axis) {
    if (axis >= loops.rank) break;
    const uint outer = axis + 1 < loops.rank ? rest / loops.extents[axis] : 0;
    uint index = rest - outer * loops.extents[axis];
    rest = outer;
    if (axis == 0) {
      index *= WIDTH;
      count = min(loops.columns - index, (uint)WIDTH);
    }
#pragma unroll
    for (int n = 0; n <= INPUTS; ++n) offsets[n] += index * loops.strides[n][axis];
  }
  const Lanes result = formula(EACH_INPUT(LOAD_INPUT));
  PASTE(store_, OUT)(out + offsets[INPUTS], loops.strides[INPUTS][0], count, result);
}
