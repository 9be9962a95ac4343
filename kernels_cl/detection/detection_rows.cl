// The outputs of a suppression, after suppression.cl.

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

// The last pool that starts at or before `box`.
int pool_holding(const __global int* starts, int pools, int box) {
  int low = 0;
  while (low + 1 < pools) {
    const int middle = (low + pools) >> 1;
    const bool reached = starts[middle] <= box;
    low = reached ? middle : low;
    pools = reached ? pools : middle;
  }
  return low;
}

// A work-item per row. With `as_rois` the last three outputs are not touched.
__kernel void write_rows(TENSOR(const uchar, boxes), TENSOR(const uchar, scores),
                         TENSOR(const int, labels), SuppressionPlan plan,
                         TENSOR(const Entry, pools), TENSOR(const int, starts), int pool_count,
                         int slots, TENSOR(uchar, kept_boxes), TENSOR(float, kept_scores),
                         TENSOR(int, classes), TENSOR(int, indices), TENSOR(int, images)) {
  const int row = get_global_id(0);
  if (row >= plan.scores.outer * plan.per_image * plan.rows_per_box) return;
  OPEN(boxes);
  OPEN(scores);
  OPEN(labels);
  OPEN(pools);
  OPEN(starts);
  OPEN(kept_boxes);
  OPEN(kept_scores);
  OPEN(classes);
  OPEN(indices);
  OPEN(images);
  const int survivor = row / plan.rows_per_box;
  const int rank = row % plan.rows_per_box;
  float4 box = 0;
  float score = 0;
  int label = -1;
  int index = -1;
  int image = -1;
  if (survivor < starts[pool_count]) {
    const int pool = pool_holding(starts, pool_count, survivor);
    const uint both = pools[pool * slots + survivor - starts[pool]].index;
    const int column = both / (uint)plan.scores.length;
    index = both % (uint)plan.scores.length;
    image = plan.by_class ? pool / (int)plan.scores.inner : pool;
    box = load_box(plan.box_storage, boxes, place_of(plan.boxes, image, column, index));
    score = load_real(plan.score_storage, scores,
                      place_of(plan.scores.steps, image, column, index) + rank);
    label = plan.labels == NO_LABELS
                ? plan.first_class + column
                : labels[(image * plan.scores.length + index) * plan.rows_per_box + rank];
  }

  kept_scores[row] = score;
  store_box(plan.output_storage, kept_boxes, plan.as_rois ? 5 * row + 1 : 4 * row, box);
  if (plan.as_rois) {
    const Storage unscaled = {plan.output_storage.type, 1, 1, 0};
    store_real(unscaled, kept_boxes, 5 * row, max(image, 0));
  } else {
    classes[row] = label;
    indices[row] = index;
    images[row] = image;
  }
}
