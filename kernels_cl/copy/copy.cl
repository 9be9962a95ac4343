// Moves items, each through `load_item` and `store_item`.

// A work-item does up to DEPTH items along one loop. It loads them all before it stores any, which
// keeps enough bytes in flight for a large GPU.
__kernel void copy(MOVE_PARAMETERS) {
  const __global Move* move = move_of_group(moves);
  const int group = group_within(move);
  const uint item = group * (uint)get_local_size(0) + (uint)get_local_id(0);
  if (group < 0 || item >= move->items) return;
  const Place place = locate(move, item);
  const Share share = move->shares[0];
  const Planes planes = move->planes;
  const __global uchar* from = SOURCE_OF(move) + place.from;
  __global uchar* to = output + output_offset + place.to;
  const uint left = share.extent - place.start[0];

  Item items[DEPTH];
#pragma unroll
  for (uint i = 0; i < DEPTH; ++i, from += share.from) {
    if (i * share.spacing < left) items[i] = load_item(from, planes);
  }
#pragma unroll
  for (uint i = 0; i < DEPTH; ++i, to += share.to) {
    if (i * share.spacing < left) store_item(to, planes, items[i]);
  }
}
