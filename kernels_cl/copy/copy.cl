// Strided copies. `copy_N` and `transpose_N` move units of N bytes.

// A work-item moves up to `depth` units, `spacing` steps apart along one loop. It loads them all
// before it stores any, which keeps enough bytes in flight for a large GPU.
#define COPY_KERNEL(name, Unit, depth)                                         \
  __kernel void name(MOVE_PARAMETERS) {                                        \
    OPEN_MOVE();                                                               \
    const uint item = group * (uint)get_local_size(0) + (uint)get_local_id(0); \
    if (item >= move->items) return;                                           \
    const Place place = locate(move, item);                                    \
    const Share share = move->shares[0];                                       \
    const uint left = share.extent - place.indices[0];                         \
    from += place.from;                                                        \
    to += place.to;                                                            \
    Unit units[depth];                                                         \
    _Pragma("unroll") for (uint i = 0; i < depth; ++i, from += share.from) {   \
      if (i * share.spacing < left) units[i] = *(const __global Unit*)from;    \
    }                                                                          \
    _Pragma("unroll") for (uint i = 0; i < depth; ++i, to += share.to) {       \
      if (i * share.spacing < left) *(__global Unit*)to = units[i];            \
    }                                                                          \
  }

COPY_KERNEL(copy_1, uchar, DEPTH_1)
COPY_KERNEL(copy_2, ushort, DEPTH_2)
COPY_KERNEL(copy_4, uint, DEPTH_4)
COPY_KERNEL(copy_8, uint2, DEPTH_8)
COPY_KERNEL(copy_16, uint4, DEPTH_16)

// A group moves a square through local memory. Share 0 is dense in the source and share 1 in the
// output.
#define TRANSPOSE_KERNEL(name, Unit, side)                                                         \
  __kernel void name(MOVE_PARAMETERS) {                                                            \
    __local Unit square[side][side + 1];                                                           \
    OPEN_MOVE();                                                                                   \
    const bool working = group < move->items;                                                      \
    const Place place = locate(move, working ? group : 0);                                         \
    const Share across = move->shares[0];                                                          \
    const Share down = move->shares[1];                                                            \
    const uint width = working ? min(across.extent - place.indices[0] * side, (uint)side) : 0;     \
    const uint height = min(down.extent - place.indices[1] * side, (uint)side);                    \
    const uint size = get_local_size(0);                                                           \
    from += place.from;                                                                            \
    to += place.to;                                                                                \
    for (uint first = get_local_id(0); first < height * side; first += 8 * size) {                 \
      Unit units[8];                                                                               \
      _Pragma("unroll") for (uint i = 0; i < 8; ++i) {                                             \
        const uint y = (first + i * size) / side, x = (first + i * size) % side;                   \
        if (y < height && x < width) units[i] = ((const __global Unit*)(from + y * down.from))[x]; \
      }                                                                                            \
      _Pragma("unroll") for (uint i = 0; i < 8; ++i) {                                             \
        const uint y = (first + i * size) / side, x = (first + i * size) % side;                   \
        if (y < height && x < width) square[y][x] = units[i];                                      \
      }                                                                                            \
    }                                                                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    for (uint at = get_local_id(0); at < width * side; at += size) {                               \
      const uint x = at / side, y = at % side;                                                     \
      if (y < height) ((__global Unit*)(to + x * across.to))[y] = square[y][x];                    \
    }                                                                                              \
  }

TRANSPOSE_KERNEL(transpose_1, uchar, SIDE_1)
TRANSPOSE_KERNEL(transpose_2, ushort, SIDE_2)
TRANSPOSE_KERNEL(transpose_4, uint, SIDE_4)
TRANSPOSE_KERNEL(transpose_8, uint2, SIDE_8)
