// A work-item gathers the LANES units of one aligned WORD of the output, from wherever they lie.
// It does so for up to DEPTH steps of one loop, which all repeat the same pattern. The move has a
// mask if MASKED, and folds if FOLDED.

typedef union {
  WORD whole;
  UNIT units[LANES];
} Word;

// The units of a word: where the loops lead, and whether they belong to the stretch.
typedef struct {
  long from[LANES];
  uint position[LANES];
  bool live[LANES];
} Lanes;

// The same units, once the mask has had its say.
typedef struct {
  const __global uchar* from[LANES];
  int step[LANES];
  bool written[LANES];
} Sources;

// `first` numbers a unit of the stretch at `place`. It wraps around before the stretch.
Lanes locate_lanes(const __global Move* move, Place place, uint first) {
  Lanes lanes;
  uint rest[LANES];
#pragma unroll
  for (int i = 0; i < LANES; ++i) {
    lanes.from[i] = place.from;
    lanes.position[i] = place.position;
    lanes.live[i] = first + i < move->stretch.length;
    rest[i] = lanes.live[i] ? first + i : 0;
  }
#pragma unroll 1  // Unrolled, this loop takes more registers than any other.
  for (uint at = move->stretch.first_loop; at < move->stretch.end_loop; ++at) {
    const Loop loop = move->loops[at];
#pragma unroll
    for (int i = 0; i < LANES; ++i) {
      const uint index = take_index(&rest[i], loop);
      lanes.from[i] += index * loop.from;
      lanes.position[i] += index * loop.position;
    }
  }
  return lanes;
}

// How far the source of a position lies from where the loops lead.
long detour(const __global Fold* folds, uint position) {
  long bytes = 0;
  for (int axis = 0; axis < MAX_FOLDS && folds[axis].bits != 0; ++axis) {
    const Fold fold = folds[axis];
    const uint index = position >> fold.shift & fold.bits;
    const long base = index < fold.begin ? fold.before : fold.after;
    if (index - fold.begin >= fold.end - fold.begin) bytes += base + index * fold.slope;
  }
  return bytes;
}

// Units that have no source read the fill value, at every step.
Sources sources_at(const __global Move* move, const __global uchar* input, Lanes lanes, uint step) {
  const Mask mask = move->mask;
  Sources sources;
#pragma unroll
  for (int i = 0; i < LANES; ++i) {
    const uint position = lanes.position[i] + step * move->stretch.step.position;
    const bool inside = !MASKED || out_of_bounds(mask, position) == 0;
    long from = lanes.from[i] + step * move->stretch.step.from;
    if (FOLDED && !inside) from += detour(move->folds, position);
    const bool read = lanes.live[i] && (inside || FOLDED);
    sources.from[i] = read ? input + from : (const __global uchar*)move->fill;
    sources.step[i] = read ? move->stretch.step.from : 0;
    sources.written[i] = lanes.live[i] && (inside || mask.outside != SKIPS);
  }
  return sources;
}

// Whether the mask treats all DEPTH steps alike.
bool is_steady(const __global Move* move, Lanes lanes) {
  uint fields = 0;
#pragma unroll
  for (int i = 0; i < LANES; ++i) {
    const uint last = lanes.position[i] + (DEPTH - 1) * move->stretch.step.position;
    fields |= out_of_bounds(move->mask, lanes.position[i]) | out_of_bounds(move->mask, last);
  }
  return (fields & move->stretch.step_bit) == 0;
}

// Loads all `count` words before it stores any, which keeps enough bytes in flight for a large GPU.
__attribute__((always_inline)) void move_words(Sources* sources, __global uchar* to, long step,
                                               const int count) {
  Word words[BATCH];
  bool whole = true;
#pragma unroll
  for (int i = 0; i < LANES; ++i) whole &= sources->written[i];
#pragma unroll
  for (int at = 0; at < BATCH; ++at) {
#pragma unroll
    for (int i = 0; i < LANES; ++i) {
      if (at >= count) continue;
      words[at].units[i] = *(const __global UNIT*)sources->from[i];
      sources->from[i] += sources->step[i];
    }
  }
  if (whole) {
#pragma unroll
    for (int at = 0; at < BATCH; ++at) {
      if (at < count) *(__global WORD*)(to + at * step) = words[at].whole;
    }
    return;
  }
#pragma unroll
  for (int at = 0; at < BATCH; ++at) {
#pragma unroll
    for (int i = 0; i < LANES; ++i) {
      if (at >= count || !sources->written[i]) continue;
      ((__global UNIT*)(to + at * step))[i] = words[at].units[i];
    }
  }
}

__kernel void copy(MOVE_PARAMETERS) {
  const __global Move* move = move_of_group(moves);
  const int group = group_within(move);
  const uint item = group * (uint)get_local_size(0) + (uint)get_local_id(0);
  if (group < 0 || item >= move->items) return;
  const Place place = locate(move, item);
  const uint word = place.start[0] + place.start[1];
  __global uchar* stretch = output + (output_offset + place.to);
  const uint early = (uint)(size_t)stretch & (move->stretch.alignment - 1);
  const Lanes lanes = locate_lanes(move, place, word * LANES - early / (uint)sizeof(UNIT));
  const __global uchar* input = SOURCE_OF(move);
  __global uchar* to = stretch + ((long)word * (long)sizeof(WORD) - (long)early);
  const Loop step = move->stretch.step;

  if (step.extent == DEPTH && (!MASKED || move->stretch.step_bit == 0 || is_steady(move, lanes))) {
    Sources sources = sources_at(move, input, lanes, 0);
#pragma unroll 1
    for (int at = 0; at < DEPTH; at += BATCH, to += BATCH * step.to) {
      move_words(&sources, to, step.to, BATCH);
    }
  } else {
#pragma unroll 1
    for (uint at = 0; at < step.extent; ++at, to += step.to) {
      Sources sources = sources_at(move, input, lanes, at);
      move_words(&sources, to, step.to, 1);
    }
  }
}
