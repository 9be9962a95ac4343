// A group moves a batch of tiles that have one shape; see staging.hpp and tile_tables.hpp. It reads
// each into local memory in aligned chunks, and picks from there the UNITs of each aligned WORD of
// the output. Meanwhile the next tile is on its way.

#define UNIT_BYTES ((int)sizeof(UNIT))
#define WORD_BYTES ((int)sizeof(WORD))
#define LANES (WORD_BYTES / UNIT_BYTES)
#define CHUNKS (ITEM_BYTES / CHUNK)  // For each work-item; likewise the next.
#define WORDS (ITEM_BYTES / WORD_BYTES)
#define NOWHERE INT_MIN

typedef struct {
  int offset;
  uint skews;
} __attribute__((aligned(8))) Chunk;

typedef struct {
  uint picks[2];  // 16 bits for each lane.
  int offset;
} __attribute__((aligned(16))) Word;

typedef struct {
  long from;
  long to;
} __attribute__((aligned(16))) Corner;

typedef struct {
  int shape;
  int count;
  Corner corners[MAX_TILES];
} Batch;

uint skew_of(const __global uchar* address, uint alignment) {
  return (uint)(size_t)address % alignment;
}

// Reads only what lies from `begin` to `end`.
uint4 load_chunk(const __global uchar* input, long at, long begin, long end) {
  if (at >= begin && at + CHUNK <= end) return *(const __global uint4*)(input + at);
  union {
    uint4 whole;
    UNIT units[CHUNK / UNIT_BYTES];
  } part = {(uint4)0};
#pragma unroll
  for (int i = 0; i < CHUNK / UNIT_BYTES; ++i, at += UNIT_BYTES) {
    if (at >= begin && at < end) part.units[i] = *(const __global UNIT*)(input + at);
  }
  return part.whole;
}

// Work-items pick the units of a word starting from different ones. Else those of a de-interleave
// would meet in the same few banks of local memory.
uint first_lane(void) { return get_local_id(0) * LANES / 32 % LANES; }

Word from_first_lane(Word word) {
  const uint2 pairs = (uint2)(word.picks[0], word.picks[LANES / 4]);
  const uint2 even = first_lane() & 2 ? pairs.yx : pairs;
  const uint2 turned = first_lane() & 1 ? even >> 16 | even.yx << 16 : even;
  word.picks[0] = turned.x;
  word.picks[1] = turned.y;
  return word;
}

// The skew goes in before the picks are unpacked, or a compiler keeps them all unpacked, in more
// registers than a GPU can spare.
UNIT pick(const __local uchar* source, uint skew, Word word, int lane) {
  const ushort place = (word.picks[lane / 2] + skew * 0x10001) >> lane % 2 * 16;
  return *(const __local UNIT*)(source + place);
}

// A work-item's part of a tile: whole words, and one unit from the ends of the runs.
void write_tile(const __local uchar* source, uint skew, const Word* words, Word odd_unit,
                __global uchar* corner) {
  union {
    WORD whole;
    UNIT units[LANES];
  } picked[WORDS];
#pragma unroll
  for (int i = 0; i < WORDS * LANES; ++i)
    picked[i / LANES].units[i % LANES] = pick(source, skew, words[i / LANES], i % LANES);
#pragma unroll
  for (int i = 0; i < WORDS; ++i) {
    const WORD whole = rotate(picked[i].whole, (WORD)(first_lane() * UNIT_BYTES * 8));
    if (words[i].offset != NOWHERE) *(__global WORD*)(corner + words[i].offset) = whole;
  }
  if (LANES > 1 && odd_unit.offset != NOWHERE)
    *(__global UNIT*)(corner + odd_unit.offset) = pick(source, skew, odd_unit, 0);
}

// The input spans from `begin` to `end`.
__kernel void copy(TENSOR(const Chunk, chunks), TENSOR(const Word, words),
                   TENSOR(const Batch, batches), TENSOR(const uchar, input), long begin, long end,
                   ulong fill, TENSOR(uchar, output)) {
  __local uint4 source[1 + MAX_GROUP * CHUNKS];  // The first chunk has the fill value.
  __local Corner corners[MAX_TILES];
  OPEN(input);
  OPEN(output);
  const int item = get_local_id(0), group = get_local_size(0);
  const __global Batch* batch = batches + get_group_id(0);
  const int count = batch->count;
  const Corner first = batch->corners[0];
  for (int i = item; i < count; i += group) corners[i] = batch->corners[i];
  if (item == 0) source[0] = as_uint4((ulong2)fill);

  Chunk read[CHUNKS];
#pragma unroll
  for (int i = 0; i < CHUNKS; ++i) read[i] = chunks[(batch->shape * CHUNKS + i) * group + item];
  const int in_sector = skew_of(output + first.to, SECTOR);
  const int table = batch->shape * LANES + in_sector % WORD_BYTES / UNIT_BYTES;
  words += table * ((WORDS + 1) * group + SECTOR / WORD_BYTES) + item;
  const Word odd_unit = *words;
  words += group + SECTOR / WORD_BYTES - in_sector / WORD_BYTES;
  Word written[WORDS];
#pragma unroll
  for (int i = 0; i < WORDS; ++i) written[i] = from_first_lane(words[i * group]);

  for (int tile = 0; tile <= count; ++tile) {
    uint4 next[CHUNKS] = {0};
    if (tile < count) {
      const long from = tile == 0 ? first.from : corners[tile].from;
      const uint skew = skew_of(input + from, CHUNK);
#pragma unroll
      for (int i = 0; i < CHUNKS; ++i) {
        if (read[i].skews >> skew & 1)
          next[i] = load_chunk(input, from - skew + read[i].offset, begin, end);
      }
    }
    if (tile > 0) {
      const Corner last = corners[tile - 1];
      write_tile((__local uchar*)source, skew_of(input + last.from, CHUNK), written, odd_unit,
                 output + last.to);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < CHUNKS; ++i) source[1 + i * group + item] = next[i];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
