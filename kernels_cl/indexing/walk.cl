// The loops of compute/indexing/walk.hpp, which explains these structs. A work-item is a lane.

#define MAX_RANK 8

typedef struct {
  long data, indices, list;
} Offsets;

typedef struct {
  long extent;
  Offsets stride;
} Loop;

typedef struct {
  Loop loops[MAX_RANK];
  long depth;
} Nest;

typedef struct {
  long extent, stride;
} IndexedAxis;

typedef struct {
  Nest lanes, steps;
  Offsets origin;
  IndexedAxis tuple[MAX_RANK];
  long tuple_size, tuple_stride, index_bytes, unit;
  ulong fill;
} Walk;

Offsets plus(Offsets at, long count, Offsets stride) {
  const Offsets sum = {at.data + count * stride.data, at.indices + count * stride.indices,
                       at.list + count * stride.list};
  return sum;
}

// The loops here have fixed bounds, so that a GPU reads the walk where the launch put it.
Offsets iteration_of(const Nest* nest, uint iteration, Offsets at) {
#pragma unroll
  for (int i = 0; i < MAX_RANK; ++i) {
    if (i >= nest->depth) break;
    const uint extent = nest->loops[i].extent;
    const uint outer = i + 1 < nest->depth ? iteration / extent : 0;
    at = plus(at, iteration - outer * extent, nest->loops[i].stride);
    iteration = outer;
  }
  return at;
}

// Moves `at->data` to where the indices point; false if one is out of range.
bool follow(const Walk* walk, const __global uchar* indices, Offsets* at) {
#pragma unroll
  for (int i = 0; i < MAX_RANK; ++i) {
    if (i >= walk->tuple_size) break;
    const __global uchar* from = indices + at->indices + i * walk->tuple_stride;
    long index = walk->index_bytes == 4 ? *(const __global int*)from : *(const __global long*)from;
    if (index < 0) index += walk->tuple[i].extent;
    if (index < 0 || index >= walk->tuple[i].extent) return false;
    at->data += index * walk->tuple[i].stride;
  }
  return true;
}

// The parameters that each kernel starts with, and its first statements.
#define WALK_PARAMETERS                                                                    \
  TENSOR(uchar, data), TENSOR(const uchar, indices), TENSOR(uchar, list), const Walk walk, \
      const uint lanes, const uint steps
#define START_LANE(start)                \
  if (get_global_id(0) >= lanes) return; \
  OPEN(data);                            \
  OPEN(indices);                         \
  OPEN(list);                            \
  const Offsets start = iteration_of(&walk.lanes, get_global_id(0), walk.origin)
