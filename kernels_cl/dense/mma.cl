// The kernel of the form for matrix units: one product or, with SIBLINGS, several independent ones.
//
// A driver may take a third of a second for each program, so a tile has few. Only a GENERAL one can
// split the reduction, and siblings always are.

typedef union {
  Stage stages[STAGES];
  Results results;
} Memory;

#if GENERAL
#define SPLIT_PARAMETERS , __global SUM *shares, __global uint *arrivals
#define SPLIT_ARGUMENTS , shares, arrivals
#else
#define SPLIT_PARAMETERS
#define SPLIT_ARGUMENTS
#endif

INLINE void run_job(__local Memory* memory, const Job* job, const Product* p SPLIT_PARAMETERS) {
  Loader loader;
  open_loader(&loader, job, p);
  prefetch_epilogue(job, p);

  Owned sums = {0};
  reduce(&sums, memory->stages, &loader, job, p);

  UNROLLED(int pass = 0; pass < PASSES; ++pass) {
    barrier(CLK_LOCAL_MEM_FENCE);
    put_sums(&memory->results, &sums, job, p, pass);
    barrier(CLK_LOCAL_MEM_FENCE);
    add_deep_warps(&memory->results);
#if GENERAL
    if (p->splits > 1 && !add_shares(&memory->results, job, p, shares, arrivals, pass)) continue;
#endif
    store_rows(&memory->results, job, p, pass);
  }
}

#if SIBLINGS

// `Siblings` of siblings.cpp. The groups of each product follow those of the one before.
typedef struct {
  Product products[SIBLINGS];
  struct {
    Divisor tiles;
    uint first_group, first_arrival;
  } places[SIBLINGS];
} Siblings;

#define TENSORS(n) \
  , const __global T *x##n, const __global uint4 *weights##n, const __global Bias *bias##n, \
      __global T *y##n
#define OWN(name) (own == 0 ? name##0 : own == 1 ? name##1 : name##2)

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply_siblings(
    const Siblings family TENSORS(0) TENSORS(1) TENSORS(2) SPLIT_PARAMETERS) {
  __local Memory memory STAGE_ALIGNMENT;
  const uint group = get_group_id(0);
  const uint own =
      (group >= family.places[1].first_group) + (group >= family.places[2].first_group);
  const Product p = family.products[own];
  uint split = group - family.places[own].first_group;
  const uint tile = take_digit(&split, family.places[own].tiles);
  Job job = {OWN(x), OWN(y), OWN(bias), OWN(weights), OWN(y), OPEN_CODING(p.low, p.high)};
  go_to_matrix(&job, &p, 0);
  go_to_tile(&job, &p, tile, split, TILE_ROWS, 32 * TILE_PANELS);
  job.number = tile;
  arrivals += family.places[own].first_arrival;
  run_job(&memory, &job, &p SPLIT_ARGUMENTS);
}

#else

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(
    const Product p, const __global T* x, const __global uint4* weights, const __global Bias* bias,
    __global RESULT* y, const __global T* residual SPLIT_PARAMETERS CODING_PARAMETERS) {
  __local Memory memory STAGE_ALIGNMENT;
  Job job = {x, residual, bias, weights, y, OPEN_CODING(p.low, p.high)};
  go_to_matrix(&job, &p, get_group_id(2));
  go_to_tile(&job, &p, get_group_id(0), GENERAL ? get_group_id(1) : 0, TILE_ROWS, 32 * TILE_PANELS);
  job.number = get_group_id(2) * get_num_groups(0) + get_group_id(0);
  run_job(&memory, &job, &p SPLIT_ARGUMENTS);
}

#endif
