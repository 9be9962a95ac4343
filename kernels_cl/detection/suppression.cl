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
  return intersection > 0 && fma(-threshold, joint, intersection) > half_step * joint;
}

float4 corners_of(SuppressionPlan plan, float4 box) {
  return plan.centered ? (float4)(box.lo - box.hi * 0.5f, box.lo + box.hi * 0.5f) : box;
}

bool is_too_small(SuppressionPlan plan, float4 box) {
  return plan.min_size > 0 && !all(box.hi - box.lo + plan.extra_pixel >= plan.min_size);
}

// With its corners in order; empty unless its area is finite.
float4 tidied(SuppressionPlan plan, float4 box) {
  const int2 flipped = box.hi < box.lo;
  box = (float4)(flipped ? box.hi : box.lo, (flipped ? box.lo : box.hi) + plan.extra_pixel);
  return isfinite(area_of(box)) ? box : 0;
}

// A group per class of an image. For each tile of sorted candidates, four work-items per candidate
// test it against the boxes kept so far and against its betters in the tile; then one work-item
// walks the tile. Kept entries overwrite the candidates from the front.
__kernel void suppress(TENSOR(const uchar, boxes), TENSOR(const int, labels), SuppressionPlan plan,
                       float half_step, TENSOR(Entry, entries), TENSOR(const int, sizes), int slots,
                       TENSOR(float4, kept_boxes), TENSOR(Entry, pools), TENSOR(int, pool_sizes),
                       int lists_per_pool) {
  __local Entry tile_entries[TILE];
  __local float4 tile[TILE];
  __local uint rivals[TILE * 4];
  __local uchar dropped[TILE * 4];
  __local int shared_count;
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
  entries += list * slots;
  kept_boxes += list * plan.per_class;
#define SUPPRESSES(entry, box)                                 \
  (overlaps(box, tile[mine], plan.iou_threshold, half_step) && \
   (plan.labels != LABELS_SEPARATE_BOXES ||                    \
    labels[list * plan.scores.length + entry.index] ==         \
        labels[list * plan.scores.length + tile_entries[mine].index]))

  int count = 0;
  for (int start = 0; start < size && count < plan.per_class; start += TILE) {
    const int filled = min(TILE, size - start);
    for (int mine = item; mine < filled; mine += items) {
      tile_entries[mine] = entries[start + mine];
      const long at = first_box + tile_entries[mine].index * plan.boxes.item;
      const float4 box = corners_of(plan, load_box(plan.box_storage, boxes, at));
      tile[mine] = tidied(plan, box);
      vstore4((uchar4)is_too_small(plan, box), mine, dropped);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int task = item; task < 4 * TILE; task += items) {
      const int mine = task % TILE;
      const int part = task / TILE;
      if (mine >= filled) continue;
      bool beaten = dropped[4 * mine + part];
      for (int other = part; other < count && !beaten; other += 4) {
        beaten = SUPPRESSES(entries[other], kept_boxes[other]);
      }
      uint bits = 0;
      for (int other = 32 * part; other < min(32 * part + 32, mine) && !beaten; ++other) {
        bits |= (uint)SUPPRESSES(tile_entries[other], tile[other]) << other % 32;
      }
      dropped[4 * mine + part] = beaten;
      rivals[4 * mine + part] = bits;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    if (item == 0) {
      uint4 kept = 0;
      int next = count;
      for (int mine = 0; mine < filled && next < plan.per_class; ++mine) {
        if (as_uint(vload4(mine, dropped)) != 0 || any((vload4(mine, rivals) & kept) != 0))
          continue;
        kept |= as_uint4((int4)(0, 1, 2, 3) == mine / 32) & (1u << mine % 32);
        entries[next] = tile_entries[mine];
        kept_boxes[next++] = tile[mine];
      }
      shared_count = next;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    count = shared_count;
  }

  const uint pool = list / lists_per_pool;
  if (item == 0) pool_start = atomic_add(pool_sizes + pool, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = item; i < count; i += items) {
    Entry entry = entries[i];
    entry.index += list % (uint)plan.scores.inner * (uint)plan.scores.length;
    pools[pool * lists_per_pool * plan.per_class + pool_start + i] = entry;
  }
}

// One work-item replaces each pool's size by the number of boxes before it, and appends the total.
__kernel void count_rows(TENSOR(int, pool_sizes), TENSOR(int, count), int pools, int limit,
                         int rows_per_box) {
  OPEN(pool_sizes);
  OPEN(count);
  int total = 0;
  for (int pool = 0; pool < pools; ++pool) {
    const int size = min(pool_sizes[pool], limit);
    pool_sizes[pool] = total;
    total += size;
  }
  pool_sizes[pools] = total;
  *count = total * rows_per_box;
}
