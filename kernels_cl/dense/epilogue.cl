// How sums start and end.

// Sums start from the residual, so that its loads need no registers and overlap the first steps.
INLINE Lanes start_sums(const Job* job, const Product* p, int row_offset, uint column) {
  if (!p->has_residual || job->begin != 0) return 0;
  return load_columns(job->residual + row_offset + column, p->columns - column);
}

INLINE Lanes load_bias(const Job* job, const Product* p, uint column) {
  return p->has_bias ? load_columns(job->bias + column, p->columns - column) : 0;
}

INLINE void store_result(const Job* job, const Product* p, int row_offset, uint column,
                         Lanes sums) {
  store_columns(job->y + row_offset + column, p->columns - column, sums, p->low, p->high);
}

// Stores the result or, if the reduction is split, this job's share of it.
INLINE void finish_sums(const Job* job, const Product* p, const Tiling* tiling, uint row,
                        int row_offset, uint column, Lanes sums, Lanes bias) {
  if (row >= p->rows || column >= p->columns) return;
  if (tiling->splits.value > 1) {
    *(__global Lanes*)(job->partial + (row * tiling->padded_columns + column)) = sums;
  } else {
    store_result(job, p, row_offset, column, sums + bias);
  }
}

// Adds the shares in a fixed order, so results repeat. One item per vector of the padded output.
__kernel void add_splits(PRODUCT_PARAMETERS, const Divisor vectors, const Divisor rows) {
  uint item = get_global_id(0);
  const uint column = take_digit(&item, vectors) * WIDTH;
  const uint row = take_digit(&item, rows);
  if (item >= p.matrices) return;
  Job job = OPEN_JOB();
  go_to_matrix(&job, &p, &tiling, item);

  Lanes sums = load_bias(&job, &p, column);
  const __global float* shares = job.partial + (row * tiling.padded_columns + column);
#pragma unroll 8
  for (uint split = 0; split < tiling.splits.value; ++split) {
    sums += *(const __global Lanes*)(shares + split * p.rows * tiling.padded_columns);
  }
  store_result(&job, &p, row_at(&p, row).y, column, sums);
}
