// The moves of one launch, as table.hpp lays them out. Offsets and strides are in bytes.

#define MAX_LOOPS 24

typedef struct {
  long from;
  long to;
  uint extent;
  uint multiplier;  // With `shift`, divides by the extent.
  uint shift;
} __attribute__((aligned(16))) Loop;

// Where each plane starts, if the kernel interleaves.
typedef struct {
  long offsets[4];
} __attribute__((aligned(16))) Planes;

// A loop of which one item does several steps. The item with index i in loop number `loop` starts
// at step `i * pitch`; the strides lead `spacing` steps on.
typedef struct {
  long from;
  long to;
  uint loop;
  uint extent;
  uint pitch;
  uint spacing;
} __attribute__((aligned(16))) Share;

typedef struct {
  uint first_group;  // Its places within each band of the launch.
  uint end_group;
  ulong groups_per_band;  // With 32 bits of fraction.
  uint items;
  int input;  // Negative for a fill.
  ulong unused;
  long from;
  long to;
  ulong fill[2];
  Planes planes;
  Share shares[2];
  Loop loops[MAX_LOOPS];
} __attribute__((aligned(16))) Move;

#define MOVE_PARAMETERS                                                                \
  TENSOR(const Move, moves), TENSOR(const uchar, input0), TENSOR(const uchar, input1), \
      TENSOR(const uchar, input2), TENSOR(const uchar, input3), TENSOR(uchar, output)

// Where a move's offsets count from, in a kernel that has those parameters.
#define SOURCE_OF(move)                                   \
  (move->input < 0    ? (const __global uchar*)move->fill \
   : move->input == 0 ? input0 + input0_offset            \
   : move->input == 1 ? input1 + input1_offset            \
   : move->input == 2 ? input2 + input2_offset            \
                      : input3 + input3_offset)

const __global Move* move_of_group(const __global Move* move) {
  while (get_group_id(0) >= move->end_group) ++move;
  return move;
}

// The group's number within its move, or -1 if it has no work. A launch's second axis counts bands.
int group_within(const __global Move* move) {
  const ulong start = (uint)get_group_id(1) * move->groups_per_band;
  const uint group = (uint)(start >> 32) + (uint)get_group_id(0) - move->first_group;
  return group < (uint)((start + move->groups_per_band) >> 32) ? (int)group : -1;
}

// Divides `number`, which is below 2^31, by the loop's extent, and returns the remainder.
uint take_index(uint* number, Loop loop) {
  const uint whole = *number;
  *number = (mul_hi(whole, loop.multiplier) + whole) >> loop.shift;
  return whole - *number * loop.extent;
}

// Where an item works, and at which step of each share it starts.
typedef struct {
  long from;
  long to;
  uint start[2];
} Place;

Place locate(const __global Move* move, uint item) {
  const Share first = move->shares[0];
  const Share second = move->shares[1];
  Place place = {move->from, move->to, {0, 0}};
  for (uint i = 0; item != 0; ++i) {
    const Loop loop = move->loops[i];
    const uint index = take_index(&item, loop);
    place.from += index * loop.from;
    place.to += index * loop.to;
    if (i == first.loop) place.start[0] = index * first.pitch;
    if (i == second.loop) place.start[1] = index * second.pitch;
  }
  return place;
}
