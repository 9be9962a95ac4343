// Walks that only move bits, for every type: units go in words of `word` bytes.

#define MOVE_WORDS(Word)                                                                      \
  for (long i = 0; i < walk->unit; i += sizeof(Word)) {                                       \
    *(__global Word*)(to + i) = found ? *(const __global Word*)(from + i) : (Word)walk->fill; \
  }                                                                                           \
  return

// Writes the fill value unless `found`.
void move_unit(const Walk* walk, int word, __global uchar* to, const __global uchar* from,
               bool found) {
  switch (word) {
    case 16: MOVE_WORDS(ulong2);
    case 8: MOVE_WORDS(ulong);
    case 4: MOVE_WORDS(uint);
    case 2: MOVE_WORDS(ushort);
    default: MOVE_WORDS(uchar);
  }
}

__kernel void gather(WALK_PARAMETERS, const int word) {
  START_LANE(start);
  Offsets at = start;
  const bool found = follow(&walk, indices, &at);
  move_unit(&walk, word, list + at.list, data + at.data, found);
}

__kernel void scatter(WALK_PARAMETERS, const int word) {
  START_LANE(start);
  for (uint step = 0; step < steps; ++step) {
    Offsets at = iteration_of(&walk.steps, step, start);
    if (follow(&walk, indices, &at)) move_unit(&walk, word, data + at.data, list + at.list, true);
  }
}
