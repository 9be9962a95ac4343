// Squeeze-and-excite in one launch: y = x gate(W2 hidden(W1 mean(pooled) + b1) + b2). A group
// scales some channels of some pixels of one image. Each computes all hidden values for itself, so
// none waits for another. `activate_hidden` and `activate_gate` are defined ahead.

#define MOST_PARTS 32
#define TOGETHER 8  // The loads that an item has in flight.

// `Excite` of excite.cpp. Each of the three steps is a sum over the rows of a matrix: the pixels of
// `pooled`, and then W1 and W2, whose rows are weighted by the results of the step before.
typedef struct {
  long x, pooled, y;  // Where each tensor starts in its buffer.
  struct {
    Divisor vectors;  // Of a row; for the last step, of a group's slice of the channels.
    uint rows;
    int pitch;
  } steps[3];
  uint pixels, pixels_of_group;
  int x_pitch, y_pitch;
} Excite;

enum { MEAN, SQUEEZE, EXPAND };

// Rows `first`, `first + step` and so on. Past `end` the last one repeats.
INLINE void load_rows(Stored rows[TOGETHER], const __global T* at, int pitch, uint first, uint step,
                      uint end) {
  if (IS_ALIGNED(at)) {
    UNROLLED(int i = 0; i < TOGETHER; ++i) {
      rows[i] = load_stored(at + (int)min(first + i * step, end - 1) * pitch, true);
    }
  } else {
    UNROLLED(int i = 0; i < TOGETHER; ++i) {
      rows[i] = load_stored(at + (int)min(first + i * step, end - 1) * pitch, false);
    }
  }
}

// The sum of every `parts`-th row.
INLINE Lanes add_rows(const __global T* at, uint rows, int pitch, uint part, uint parts,
                      const __local float* factors) {
  Lanes sums = 0;
#pragma unroll 1
  for (uint first = part; first < rows; first += TOGETHER * parts) {
    Stored loaded[TOGETHER];
    load_rows(loaded, at, pitch, first, parts, rows);
    UNROLLED(int i = 0; i < TOGETHER; ++i) {
      const uint row = first + i * parts;
      if (row < rows) sums = fma(WIDEN(loaded[i]), factors[row], sums);
    }
  }
  return sums;
}

INLINE void scale_pixels(const Excite* p, const __global T* x, __global T* y, uint used,
                         const __local float* all_gates) {
  const Divisor slice = p->steps[EXPAND].vectors;
  const uint step = divide(ITEMS, slice);
  uint pixel = get_local_id(0);
  const uint vector = take_digit(&pixel, slice);
  if (pixel >= step || vector >= used) return;
  const Lanes gates = WIDE(vload)(vector, all_gates);
  const uint end = min((uint)(get_group_id(1) + 1) * p->pixels_of_group, p->pixels);
#pragma unroll 1
  for (pixel += get_group_id(1) * p->pixels_of_group; pixel < end; pixel += TOGETHER * step) {
    Stored loaded[TOGETHER];
    load_rows(loaded, x + vector * WIDTH, p->x_pitch, pixel, step, end);
    UNROLLED(int i = 0; i < TOGETHER; ++i) {
      if (pixel + i * step >= end) break;
      store(y + ((int)(pixel + i * step) * p->y_pitch + vector * WIDTH),
            NARROW(WIDEN(loaded[i]) * gates), IS_ALIGNED(y));
    }
  }
}

// W1 is [channel][hidden] and W2 is [hidden][channel]; `biases` has b1 and then b2. The steps are a
// loop, since fetching instructions takes longer than running them once.
__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void excite(
    const Excite p, const __global T* x, const __global T* pooled, const __global T* w1,
    const __global T* w2, const __global float* biases, __global T* y) {
  __local Lanes shares[ITEMS];
  __local float values[ITEMS * WIDTH];
  const uint item = get_local_id(0), image = get_group_id(2);
  const uint slice = p.steps[EXPAND].vectors.value, first = get_group_id(0) * slice * WIDTH;
  const uint in_slice = min(slice, p.steps[MEAN].vectors.value - first / WIDTH);
  pooled += p.pooled + (int)(image * p.steps[MEAN].rows) * p.steps[MEAN].pitch;
  for (uint i = item; i < p.steps[MEAN].rows; i += ITEMS) values[i] = 1.0f / p.steps[MEAN].rows;

#pragma unroll 1
  for (int step = MEAN; step <= EXPAND; ++step) {
    const Divisor vectors = p.steps[step].vectors;
    const uint rows = p.steps[step].rows, used = step == EXPAND ? in_slice : vectors.value;
    const uint parts = min(min(divide(ITEMS, vectors), rows), (uint)MOST_PARTS);
    const __global T* matrix = step == MEAN ? pooled : step == SQUEEZE ? w1 : w2 + first;
    uint part = item;
    const uint vector = take_digit(&part, vectors);
    const bool adds = part < parts && vector < used;

    Lanes sums = 0;
    if (adds && part == 0 && step != MEAN) sums = ((const __global Lanes*)biases)[vector];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (adds) {
      shares[item] =
          add_rows(matrix + vector * WIDTH, rows, p.steps[step].pitch, part, parts, values) + sums;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (uint column = item; column < used * WIDTH; column += ITEMS) {
      float sum = 0;
#pragma unroll 4
      for (uint i = 0; i < parts; ++i) {
        sum += ((const __local float*)(shares + i * vectors.value))[column];
      }
      values[column] =
          step == MEAN ? sum : step == SQUEEZE ? activate_hidden(sum) : activate_gate(sum);
    }
    if (step == SQUEEZE) biases += used * WIDTH + first;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  scale_pixels(&p, x + p.x + (int)(image * p.pixels) * p.x_pitch + first,
               y + p.y + (int)(image * p.pixels) * p.y_pitch + first, in_slice, values);
}
