// The moves of one launch, as table.hpp lays them out. Offsets and strides are in bytes.

#define MAX_LOOPS 20

typedef struct {
  long from;
  long to;
  uint extent;
  uint multiplier;  // With `shift`, divides by the extent.
  uint shift;
  uint unused;
} __attribute__((aligned(16))) Loop;

// A loop of which one item does several steps.
typedef struct {
  long from;
  long to;
  uint loop;    // The loop that numbers the items.
  uint extent;  // All its steps.
  uint spacing;
  uint unused;
} __attribute__((aligned(16))) Share;

typedef struct {
  uint first_group;  // Its groups within each band.
  uint end_group;
  uint items;
  int input;  // Negative for a fill.
  long from;
  long to;
  ulong fill[2];
  Share shares[2];
  Loop loops[MAX_LOOPS];
} __attribute__((aligned(16))) Move;

#define MOVE_PARAMETERS                                                               \
  TENSOR(const Move, move), TENSOR(const uchar, input0), TENSOR(const uchar, input1), \
      TENSOR(const uchar, input2), TENSOR(const uchar, input3), TENSOR(uchar, output)

// Points `move` at this group's, and declares `group`, its number within that move, and `from` and
// `to`, where the move starts. The second axis of a launch counts bands.
#define OPEN_MOVE()                                                                   \
  while (get_group_id(0) >= move->end_group) ++move;                                  \
  const uint group = (uint)get_group_id(1) * (move->end_group - move->first_group) +  \
                     (uint)get_group_id(0) - move->first_group;                       \
  const __global uchar* from = move->input < 0    ? (const __global uchar*)move->fill \
                               : move->input == 0 ? input0 + input0_offset            \
                               : move->input == 1 ? input1 + input1_offset            \
                               : move->input == 2 ? input2 + input2_offset            \
                                                  : input3 + input3_offset;           \
  from += move->from;                                                                 \
  __global uchar* to = output + output_offset + move->to

// Where an item works, and its index in the loop of each share.
typedef struct {
  long from;
  long to;
  uint indices[2];
} Place;

// `item` is below 2^31.
Place locate(const __global Move* move, uint item) {
  Place place = {0, 0, {0, 0}};
  const uint first = move->shares[0].loop;
  const uint second = move->shares[1].loop;
  for (uint i = 0; item != 0; ++i) {
    const Loop loop = move->loops[i];
    const uint rest = (mul_hi(item, loop.multiplier) + item) >> loop.shift;
    const uint index = item - rest * loop.extent;
    place.from += index * loop.from;
    place.to += index * loop.to;
    if (i == first) place.indices[0] = index;
    if (i == second) place.indices[1] = index;
    item = rest;
  }
  return place;
}
