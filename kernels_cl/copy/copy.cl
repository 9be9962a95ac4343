// Moves items, each through `load_item` and `store_item`, under the move's mask if MASKED,
// and by way of its folds if FOLDED.

bool is_inside(Mask mask, uint position) {
  return !MASKED || (~((position + mask.begins) ^ (position + mask.ends)) & mask.top_bits) == 0;
}

// Adds how far the source of each of DEPTH positions lies from where the loops lead.
void add_detours(const __global Fold* folds, Mask mask, uint first, uint step, long* detours) {
  bool inside = true;
#pragma unroll
  for (uint i = 0; i < DEPTH; ++i) inside &= is_inside(mask, first + i * step);
  if (inside) return;
  for (int axis = 0; axis < MAX_FOLDS && folds[axis].bits != 0; ++axis) {
    const Fold fold = folds[axis];
#pragma unroll
    for (uint i = 0; i < DEPTH; ++i) {
      const uint index = (first + i * step) >> fold.shift & fold.bits;
      const long base = index < fold.begin ? fold.before : fold.after;
      if (index - fold.begin >= fold.end - fold.begin) detours[i] += base + index * fold.slope;
    }
  }
}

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
  const Mask mask = move->mask;
  const __global uchar* from = SOURCE_OF(move) + place.from;
  __global uchar* to = output + output_offset + place.to;

  long detours[DEPTH] = {0};
  if (FOLDED) add_detours(move->folds, mask, place.position, share.position, detours);
  Item items[DEPTH];
#pragma unroll
  for (uint i = 0; i < DEPTH; ++i, from += share.from) {
    if (MASKED && !FOLDED) items[i] = *(const __global Item*)move->fill;
    const bool read = FOLDED || is_inside(mask, place.position + i * share.position);
    if (i * share.spacing < place.left[0] && read) items[i] = load_item(from + detours[i], planes);
  }
#pragma unroll
  for (uint i = 0; i < DEPTH; ++i, to += share.to) {
    const bool written =
        FOLDED || mask.fills || is_inside(mask, place.position + i * share.position);
    if (i * share.spacing < place.left[0] && written) store_item(to, planes, items[i]);
  }
}
