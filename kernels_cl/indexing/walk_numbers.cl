// Walks that compute. Elements are stored as T and compared as NUMBER; sums and products are taken
// in WRAPPING, which cannot overflow.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// As in `Update`.
enum { REPLACE, ADD, MULTIPLY, SMALLER, LARGER };

NUMBER load_number(const __global uchar* from) { return LOAD_T((const __global T*)from, 0); }

void store_number(__global uchar* to, NUMBER value) { STORE_T((__global T*)to, 0, value); }

NUMBER merged(int update, NUMBER a, NUMBER b) {
  if (update == ADD) return (WRAPPING)a + (WRAPPING)b;
  if (update == MULTIPLY) return (WRAPPING)a * (WRAPPING)b;
  const bool keeps = update == SMALLER ? a <= b : a >= b;
  return keeps || isnan((float)a) ? a : b;
}

__kernel void merge(WALK_PARAMETERS, const int update) {
  START_LANE(start);
  for (uint step = 0; step < steps; ++step) {
    Offsets at = iteration_of(&walk.steps, step, start);
    if (!follow(&walk, indices, &at)) continue;
    store_number(data + at.data,
                 merged(update, load_number(data + at.data), load_number(list + at.list)));
  }
}

__kernel void running_sum(WALK_PARAMETERS, const int exclusive) {
  START_LANE(start);
  NUMBER total = 0;
  for (uint step = 0; step < steps; ++step) {
    const Offsets at = plus(start, step, walk.steps.loops[0].stride);
    const NUMBER before = total;
    total = merged(ADD, before, load_number(data + at.data));
    store_number(list + at.list, exclusive ? before : total);
  }
}
