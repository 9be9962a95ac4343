// How an item's sums start and end, in the forms without matrix units.

// A total is what a step adds to. Unless the step limits its runs, that is the sums themselves.
#ifndef LONGEST_RUN
#define LONGEST_RUN 0
typedef Sums Total;
INLINE Total total_of(Sums sums) { return sums; }
INLINE Total flushed(Total total) { return total; }
INLINE Sums sums_of(Total total) { return total; }
#endif

INLINE void flush(Total totals[ROWS][VECTORS]) {
  UNROLLED(int r = 0; r < ROWS && LONGEST_RUN > 0; ++r) {
    UNROLLED(int v = 0; v < VECTORS; ++v) totals[r][v] = flushed(totals[r][v]);
  }
}

// Sums start from the residual, so that its loads need no registers and overlap the first steps.
INLINE Total start_total(const Job* job, const Product* p, int row_offset, uint column) {
  if (!p->has_residual || job->begin != 0) return total_of(0);
  return total_of(residual_sums(job->residual + row_offset + column, p->columns - column));
}

INLINE Sums bias_at(const Job* job, const Product* p, uint column) {
  return load_bias(job->coding, column, job->bias + column, p->has_bias, p->columns - column);
}

INLINE void store_result(const Job* job, const Product* p, Row row, uint column, Sums sums) {
  store_sums(job->coding, column, job->y + row.y + column, job->residual + row.residual + column,
             p->columns - column, sums);
}

// Stores the result or, if the reduction is split, this job's share of it.
INLINE void finish_total(const Job* job, const Product* p, const Tiling* tiling, uint index,
                         Row row, uint column, Total total, Sums bias) {
  if (index >= p->rows || column >= p->columns) return;
  if (tiling->splits.value > 1) {
    *(__global Sums*)(job->partial + (index * tiling->padded_columns + column)) = sums_of(total);
  } else {
    store_result(job, p, row, column, sums_of(total) + bias);
  }
}

// Adds the shares in a fixed order, so results repeat. One item per vector of the padded output.
__kernel void add_splits(PRODUCT_PARAMETERS, const Divisor vectors,
                         const Divisor rows CODING_PARAMETERS) {
  uint item = get_global_id(0);
  const uint column = take_digit(&item, vectors) * WIDTH;
  const uint row = take_digit(&item, rows);
  if (item >= p.matrices) return;
  Job job = OPEN_JOB();
  go_to_matrix(&job, &p, &tiling, item);

  Sums sums = bias_at(&job, &p, column);
  const __global SUM* shares = job.partial + (row * tiling.padded_columns + column);
#pragma unroll 8
  for (uint split = 0; split < tiling.splits.value; ++split) {
    sums += *(const __global Sums*)(shares + split * p.rows * tiling.padded_columns);
  }
  store_result(&job, &p, row_at(&p, row), column, sums);
}
