// The true elements of a row-major mask. A work-item takes a chunk: it first counts, and then
// writes behind the rows of the earlier chunks.

typedef struct {
  int size;
  int rank;
  int shape[8];
} Mask;

__kernel void count_true(TENSOR(const uchar, flags), TENSOR(int, counts), Mask mask, int chunk,
                         int chunks) {
  const int own = get_global_id(0);
  if (own >= chunks) return;
  OPEN(flags);
  OPEN(counts);
  const long begin = (long)own * chunk;
  const long end = min(begin + chunk, (long)mask.size);
  int count = 0;
  for (long at = begin; at < end; ++at) count += flags[at] != 0;
  counts[own] = count;
}

__kernel void write_true(TENSOR(const uchar, flags), TENSOR(const int, counts), TENSOR(int, rows),
                         TENSOR(int, count), Mask mask, int chunk, int chunks) {
  const int own = get_global_id(0);
  if (own >= chunks) return;
  OPEN(flags);
  OPEN(counts);
  OPEN(rows);
  OPEN(count);
  long row = 0;
  int total = 0;
  for (int other = 0; other < chunks; ++other) {
    if (other == own) row = total;
    total += counts[other];
  }
  if (own == 0) *count = total;

  const long begin = (long)own * chunk;
  const long end = min(begin + chunk, (long)mask.size);
  for (long at = begin; at < end; ++at) {
    if (flags[at] == 0) continue;
    int place = at;
    for (int axis = mask.rank - 1; axis >= 0; --axis) {
      rows[row * mask.rank + axis] = place % mask.shape[axis];
      place /= mask.shape[axis];
    }
    ++row;
  }
  for (long at = max(begin, (long)total) * mask.rank; at < end * mask.rank; ++at) rows[at] = -1;
}
