// A group moves a tile of WIDTH x HEIGHT squares through local memory. A square is LANES WORDs of
// as many units each. Share 0 is dense in the source, and share 1 in the output.

#define BATCH (8 / LANES)  // Squares whose loads are in flight, per work-item.

WORD column_of(const WORD* rows, int column) {
#if LANES == 1
  return rows[0];
#else
  const uint bits = 32 / LANES;
  uint word = 0;
#pragma unroll
  for (int i = 0; i < LANES; ++i) {
    word |= (rows[i] >> column * bits & ((1 << bits) - 1)) << i * bits;
  }
  return word;
#endif
}

__kernel void copy(MOVE_PARAMETERS) {
  __local WORD tile[LANES][WIDTH][HEIGHT + 1];
  const __global Move* move = move_of_group(moves);
  const int group = group_within(move);
  const Place place = locate(move, max(group, 0));
  const Share across = move->shares[0];
  const Share down = move->shares[1];
  const uint width = group < 0 ? 0 : min((across.extent - place.start[0]) / LANES, (uint)WIDTH);
  const uint height = min((down.extent - place.start[1]) / LANES, (uint)HEIGHT);
  const uint size = get_local_size(0);
  const __global uchar* from = SOURCE_OF(move) + place.from;
  __global uchar* to = output + output_offset + place.to;

  for (uint first = get_local_id(0); first < height * WIDTH; first += BATCH * size) {
    WORD squares[BATCH][LANES];
#pragma unroll
    for (uint i = 0; i < BATCH; ++i) {
      const uint y = (first + i * size) / WIDTH, x = (first + i * size) % WIDTH;
      if (y >= height || x >= width) continue;
#pragma unroll
      for (uint row = 0; row < LANES; ++row) {
        squares[i][row] = ((const __global WORD*)(from + (y * LANES + row) * down.from))[x];
      }
    }
#pragma unroll
    for (uint i = 0; i < BATCH; ++i) {
      const uint y = (first + i * size) / WIDTH, x = (first + i * size) % WIDTH;
      if (y >= height || x >= width) continue;
#pragma unroll
      for (int column = 0; column < LANES; ++column) {
        tile[column][x][y] = column_of(squares[i], column);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint at = get_local_id(0); at < width * LANES * HEIGHT; at += size) {
    const uint x = at / HEIGHT, y = at % HEIGHT;
    if (y < height) ((__global WORD*)(to + x * across.to))[y] = tile[x % LANES][x / LANES][y];
  }
}
