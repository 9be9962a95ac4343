// How the groups of a split reduction add their shares of a tile, within one launch.
//
// OpenCL orders no memory between groups, and lets none wait for another. It does promise that an
// operation on one word is atomic, so a pair of sums is also the only sign that it is there. The
// shares of each pair meet in a fixed binary tree, with a slot at each fork (runtime/slots.hpp).
// The first to come leaves its share there; the second takes that, empties the slot, adds its own,
// and goes on to the next fork. Whoever passes the last one stores the result. Either order gives
// the same bits.

#if MAY_SPLIT

#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define PASS_CHUNKS (PASS_ROWS * CHUNKS_ACROSS)
#define ROUNDS ((STORES * PAIRS + 15) / 16)  // So at most 16 atomic operations are under way.
#define CHUNKS_TOGETHER (STORES / ROUNDS)

// An empty slot is zero, so words are relative to bits that no sum needs: those of -0.0f, or of an
// integer that a split is too short to reach.
#define SPARE_BITS 0x80000000

INLINE ulong word_of(const SUM pair[2]) {
  return upsample(as_uint(pair[1] + 0) ^ SPARE_BITS, as_uint(pair[0]));  // -0.0f + 0 is +0.0f.
}

INLINE void add_word(SUM pair[2], ulong word) {
  pair[0] += PASTE(as_, SUM)((uint)word);
  pair[1] += PASTE(as_, SUM)((uint)(word >> 32) ^ SPARE_BITS);
}

// `held` has a bit for each of the pairs that the item still has; gives those that it has then.
// The others keep in step with their chunk, by operations that change nothing. `slots` is
// [pair][chunk].
INLINE uint meet(SUM sums[CHUNKS_TOGETHER][WIDTH], uint held, __global ulong* slots) {
  ulong found[CHUNKS_TOGETHER][PAIRS] = {0};
  UNROLLED(int c = 0; c < CHUNKS_TOGETHER; ++c) {
    const uint own = pairs_of(held, c);
    if (own == 0) continue;
    UNROLLED(int i = 0; i < PAIRS; ++i) {
      const ulong word = own >> i & 1 ? word_of(&sums[c][2 * i]) : 0;
      found[c][i] = atom_or(slots + i * PASS_CHUNKS + c * ITEMS, word);
    }
  }
  UNROLLED(int c = 0; c < CHUNKS_TOGETHER; ++c) {
    UNROLLED(int i = 0; i < PAIRS; ++i) {
      add_word(&sums[c][2 * i], found[c][i]);
      if (found[c][i] == 0) held &= ~(1U << (c * PAIRS + i));
    }
    const uint own = pairs_of(held, c);
    if (own == 0) continue;
    UNROLLED(int i = 0; i < PAIRS; ++i) {
      atom_and(slots + i * PASS_CHUNKS + c * ITEMS, own >> i & 1 ? 0 : ULONG_MAX);
    }
  }
  return held;
}

// Takes the item's shares as far up the tree as they go. Gives the pairs that it has finished,
// which are then in `results`.
INLINE uint add_shares(__local Results* results, const Job* job, const Product* p,
                       __global ulong* slots, int pass) {
  if (stored_column(job, pass) >= p->columns) return 0;
  const uint forks = p->splits - 1;
  slots += p->first_slot + (job->number * PASSES + pass) * forks * (PAIRS * PASS_CHUNKS) + item();
  uint finished = 0;
#pragma unroll 1
  for (int first = 0; stored_row(first) < job->rows; first += CHUNKS_TOGETHER) {
    SUM sums[CHUNKS_TOGETHER][WIDTH];
    uint held = 0;
    UNROLLED(int c = 0; c < CHUNKS_TOGETHER; ++c) {
      const uint r = stored_row(first + c);
      WIDE(vstore)(get_chunk(results, 0, r < job->rows ? r : stored_row(first)), 0, sums[c]);
      if (has_row(job, r)) held |= WHOLE_CHUNK << c * PAIRS;
    }
#pragma unroll 1
    for (uint span = 1; span <= forks && held != 0; span *= 2) {
      const uint fork = (job->split | (2 * span - 1)) - span;  // Between that split and the next.
      if (fork >= forks) continue;
      held = meet(sums, held, slots + (fork * (PAIRS * PASS_CHUNKS) + first * ITEMS));
    }
    UNROLLED(int c = 0; c < CHUNKS_TOGETHER; ++c) {
      if (pairs_of(held, c) == 0) continue;
      set_chunk(results, stored_row(first + c), WIDE(vload)(0, sums[c]));
    }
    finished |= held << first * PAIRS;
  }
  return finished;
}

#endif

#if GENERAL
#define SPLIT_PARAMETERS , __global ulong* slots
#define SPLIT_ARGUMENTS , slots
#else
#define SPLIT_PARAMETERS
#define SPLIT_ARGUMENTS
#endif

INLINE void finish_pass(__local Results* results, const Job* job, const Product* p,
                        int pass SPLIT_PARAMETERS) {
  add_deep_warps(results);
  uint due = UINT_MAX;
#if MAY_SPLIT
  if (p->splits > 1) due = add_shares(results, job, p, slots, pass);
#endif
  store_rows(results, job, p, pass, due);
}
