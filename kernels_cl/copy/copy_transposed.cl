// A group moves a square of SIDE x SIDE UNITs through local memory. Share 0 is dense in the source,
// and share 1 in the output.

#define BATCH 8  // Loads in flight per work-item.

__kernel void copy(MOVE_PARAMETERS) {
  __local UNIT square[SIDE][SIDE + 1];
  const __global Move* move = move_of_group(moves);
  const int group = group_within(move);
  const Place place = locate(move, max(group, 0));
  const Share across = move->shares[0];
  const Share down = move->shares[1];
  const uint width = group < 0 ? 0 : min(place.left[0], (uint)SIDE);
  const uint height = min(place.left[1], (uint)SIDE);
  const uint size = get_local_size(0);
  const __global uchar* from = SOURCE_OF(move) + place.from;
  __global uchar* to = output + output_offset + place.to;

  for (uint first = get_local_id(0); first < height * SIDE; first += BATCH * size) {
    UNIT units[BATCH];
#pragma unroll
    for (uint i = 0; i < BATCH; ++i) {
      const uint y = (first + i * size) / SIDE, x = (first + i * size) % SIDE;
      if (y < height && x < width) units[i] = ((const __global UNIT*)(from + y * down.from))[x];
    }
#pragma unroll
    for (uint i = 0; i < BATCH; ++i) {
      const uint y = (first + i * size) / SIDE, x = (first + i * size) % SIDE;
      if (y < height && x < width) square[y][x] = units[i];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint at = get_local_id(0); at < width * SIDE; at += size) {
    const uint x = at / SIDE, y = at % SIDE;
    if (y < height) ((__global UNIT*)(to + x * across.to))[y] = square[y][x];
  }
}
