// Non-maximum suppression, after box_storage.cl and ranking.cl. Each image's classes are suppressed
// apart. Survivors go to pools: one per class, or one per image that is then sorted. An entry of a
// pool has the index class x boxes + box. The struct mirrors plans.hpp.

typedef struct {
  Lists scores;
  Steps boxes;
  long floor;
  Storage score_storage;
  Storage box_storage;
  Storage output_storage;
  int candidates;
  int per_class;
  int per_image;
  int first_class;
  int rows_per_box;
  float iou_threshold;
  float min_size;
  float extra_pixel;
  uchar labels;
  uchar has_count;
  uchar by_class;
  uchar centered;
  uchar as_rois;
} SuppressionPlan;

enum { NO_LABELS, LABELS_SEPARATE_BOXES, LABELS_ONLY_REPORTED };

// Candidates settled at a time: the bits of a uint4.
#define TILE 128

float area_of(float4 box) { return (box.z - box.x) * (box.w - box.y); }

// Whether the correctly rounded intersection over union exceeds the threshold, found without a
// division, which a device may round otherwise. It does if the exact ratio is more than `half_step`
// above the threshold, and `fma` leaves the remainder exact where that is close.
bool overlaps(float4 a, float4 b, float threshold, float half_step) {
  const float2 shared = fmax(fmin(a.hi, b.hi) - fmax(a.lo, b.lo), 0.0f);
  const float intersection = shared.x * shared.y;
  const float joint = area_of(a) + area_of(b) - intersection;
  return fma(-threshold, joint, intersection) > half_step * joint;
}

float4 corners_of(SuppressionPlan plan, float4 box) {
  return plan.centered ? JOIN(float4, box.lo - box.hi * 0.5f, box.lo + box.hi * 0.5f) : box;
}

bool is_too_small(SuppressionPlan plan, float4 box) {
  return plan.min_size > 0 && !all(box.hi - box.lo + plan.extra_pixel >= plan.min_size);
}

// With its corners in order; empty unless its area is finite.
float4 tidied(SuppressionPlan plan, float4 box) {
  const int2 flipped = box.hi < box.lo;
  box = JOIN(float4, flipped ? box.hi : box.lo, (flipped ? box.lo : box.hi) + plan.extra_pixel);
  return isfinite(area_of(box)) ? box : 0;
}

// One class of one image, with the survivors so far.
typedef struct {
  __global Entry* entries;     // The candidates; survivors overwrite them from the front.
  __global float4* boxes;      // Of the survivors.
  const __global int* labels;  // Null unless labels separate the boxes.
  float threshold;
  float half_step;
  int count;
} Contest;

typedef struct {
  float4 boxes[TILE];
  uint4 rivals[TILE];  // Which of its betters in the tile overlap each candidate.
  Entry entries[TILE];
  uint dropped[4];  // A bit per candidate.
  int count;
} Tile;

void drop(__local Tile* tile, int mine) { atomic_or(tile->dropped + mine / 32, 1u << mine % 32); }

bool share_label(Contest contest, uint a, uint b) {
  return contest.labels == 0 || contest.labels[a] == contest.labels[b];
}

// Tests candidate `mine` against one of four parts of the survivors, and of its betters.
void compare(Contest contest, __local Tile* tile, int mine, int part) {
  const float4 box = tile->boxes[mine];
  const uint index = tile->entries[mine].index;
  for (int first = 8 * part; first < contest.count; first += 32) {
    uint hits = 0;
    for (int i = 0; i < 8; ++i) {  // With no branch, so that the loads overlap.
      const float4 kept = contest.boxes[min(first + i, contest.count - 1)];
      hits |= (uint)overlaps(kept, box, contest.threshold, contest.half_step) << i;
    }
    for (int other = first; hits != 0 && other < contest.count; ++other, hits >>= 1) {
      if ((hits & 1) == 0 || !share_label(contest, contest.entries[other].index, index)) continue;
      drop(tile, mine);
      return;
    }
  }
  uint rivals = 0;
  for (int other = 32 * part; other < min(32 * part + 32, mine); ++other) {
    rivals |= (uint)(overlaps(tile->boxes[other], box, contest.threshold, contest.half_step) &&
                     share_label(contest, tile->entries[other].index, index))
              << other % 32;
  }
  ((__local uint*)tile->rivals)[4 * mine + part] = rivals;
}

// Keeps, in order, each candidate that is not dropped and has no kept rival.
void settle(Contest contest, __local Tile* tile, int limit) {
  uint4 kept = 0;
  for (int part = 0; part < 4; ++part) {
    for (uint left = ~tile->dropped[part]; left != 0 && contest.count < limit; left &= left - 1) {
      const uint bit = left & -left;
      const int mine = 32 * part + 31 - clz(bit);
      if (any((tile->rivals[mine] & kept) != 0)) continue;
      kept |= as_uint4((int4)(0, 1, 2, 3) == part) & bit;
      contest.entries[contest.count] = tile->entries[mine];
      contest.boxes[contest.count++] = tile->boxes[mine];
    }
    tile->dropped[part] = 0;
  }
  tile->count = contest.count;
}

// A group per class of an image works through the sorted candidates a tile at a time, and then
// appends the survivors to their pool.
__kernel void suppress(TENSOR(const uchar, boxes), TENSOR(const int, labels), SuppressionPlan plan,
                       float half_step, TENSOR(Entry, entries), TENSOR(const int, sizes), int slots,
                       TENSOR(float4, kept_boxes), TENSOR(Entry, pools), TENSOR(int, pool_sizes),
                       int lists_per_pool) {
  __local Tile tile;
  __local int pool_start;
  OPEN(boxes);
  OPEN(labels);
  OPEN(entries);
  OPEN(sizes);
  OPEN(kept_boxes);
  OPEN(pools);
  OPEN(pool_sizes);
  const int item = get_local_id(0);
  const int items = get_local_size(0);
  const uint list = get_group_id(0);
  const long first_box = start_of(plan.boxes, plan.scores.inner, list);
  const int size = min(sizes[list], plan.candidates);
  Contest contest = {entries + list * slots,
                     kept_boxes + list * plan.per_class,
                     0,
                     plan.iou_threshold,
                     half_step,
                     0};
  if (plan.labels == LABELS_SEPARATE_BOXES) contest.labels = labels + list * plan.scores.length;
  for (int part = item; part < 4; part += items) tile.dropped[part] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int start = 0; start < size && contest.count < plan.per_class; start += TILE) {
    for (int mine = item; mine < TILE; mine += items) {
      tile.entries[mine] = contest.entries[min(start + mine, size - 1)];
      const long at = first_box + tile.entries[mine].index * plan.boxes.item;
      const float4 box = corners_of(plan, load_box(plan.box_storage, boxes, at));
      tile.boxes[mine] = tidied(plan, box);
      if (start + mine >= size || is_too_small(plan, box)) drop(&tile, mine);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int task = item; task < 4 * TILE; task += items) {
      if (start + task % TILE < size) compare(contest, &tile, task % TILE, task / TILE);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item == 0) settle(contest, &tile, plan.per_class);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    contest.count = tile.count;
  }

  const uint pool = list / lists_per_pool;
  if (item == 0) pool_start = atomic_add(pool_sizes + pool, contest.count);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = item; i < contest.count; i += items) {
    Entry entry = contest.entries[i];
    entry.index += list % (uint)plan.scores.inner * (uint)plan.scores.length;
    pools[pool * lists_per_pool * plan.per_class + pool_start + i] = entry;
  }
}
