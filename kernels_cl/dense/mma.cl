// The kernel of the form for matrix units: one product or, with SIBLINGS, several independent ones.
//
// A driver may take a third of a second for each program, so a tile has few. Only a GENERAL one can
// split the reduction, and siblings always are.

typedef union {
  Stage stages[STAGES];
  Results results;
} Memory;

INLINE void put_sums(__local Results* results, const Owned* sums, const Job* job, const Product* p,
                     int pass) {
  UNROLLED(int v = 0; v < PANELS; ++v) {
    if (v / PASS_PANELS != pass) continue;
    UNROLLED(int r = 0; r < 2 * OCTETS; ++r) {
      results->sums[warp_deep()][owned_row(r)][owned_quad(v % PASS_PANELS)] = quad_of(sums, r, v);
    }
  }
#if SPLIT_FLOATS
  if (are_finite(sums)) return;
#pragma unroll 1
  for (int i = 0; i < 2 * OCTETS * PASS_PANELS; ++i) {
    const uint row = owned_row(i / PASS_PANELS), quad = owned_quad(i % PASS_PANELS);
    __local float4* at = &results->sums[warp_deep()][row][quad];
    if (!all(isfinite(*at))) *at = plain_quad(job, p, row, pass * PASS_QUADS + quad);
  }
#endif
}

INLINE void run_job(__local Memory* memory, const Job* job, const Product* p SPLIT_PARAMETERS) {
#ifdef RESIDENCE
  __asm__ volatile(RESIDENCE);  // See runtime/specific_ptx.hpp.
#endif
  Loader loader;
  open_loader(&loader, job, p);
  prefetch_weights(job, p);
  prefetch_epilogue(job, p);

  Owned sums = {0};
  reduce(&sums, memory->stages, &loader, job, p);

#if STORES_OWNED
  const bool is_owned = can_store_owned(job, p);
  if (is_owned) store_owned(&sums, job, p);
  if (is_owned && MAY_SKIP_BARRIERS) return;
#else
  const bool is_owned = false;
#endif
  UNROLLED(int pass = 0; pass < PASSES; ++pass) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!is_owned) put_sums(&memory->results, &sums, job, p, pass);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!is_owned) finish_pass(&memory->results, job, p, pass SPLIT_ARGUMENTS);
  }
}

#if SIBLINGS

// `Siblings` of siblings.cpp. The groups of each product follow those of the one before.
typedef struct {
  Product products[SIBLINGS];
  struct {
    Divisor tiles;
    uint first_group;
  } places[SIBLINGS];
} Siblings;

#if CODES
#define SIBLING_CODINGS                                                          \
  , const ChainRules chain, const __global Table *table0, const __global Table *table1, \
      const __global Table *table2
#else
#define SIBLING_CODINGS
#endif
#define TENSORS(n) \
  , const __global T *x##n, const __global uint4 *weights##n, const __global Bias *bias##n, \
      __global T *y##n
#define OWN(name) (own == 0 ? name##0 : own == 1 ? name##1 : name##2)

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply_siblings(
    const Siblings family TENSORS(0) TENSORS(1) TENSORS(2) SPLIT_PARAMETERS SIBLING_CODINGS) {
  __local Memory memory STAGE_ALIGNMENT;
  const uint group = get_group_id(0);
  const uint own =
      (group >= family.places[1].first_group) + (group >= family.places[2].first_group);
  const Product p = family.products[own];
  uint split = group - family.places[own].first_group;
  const uint tile = take_digit(&split, family.places[own].tiles);
#if CODES
  const __global Table* table = OWN(table);
  Rules rules = chain.of[own];
  rules.has_residual = false;
#endif
  Job job = {OWN(x), OWN(y), OWN(bias), OWN(weights), OWN(y), OPEN_CODING(p.low, p.high)};
  go_to_matrix(&job, &p, 0);
  go_to_tile(&job, &p, tile, split, TILE_ROWS, 32 * TILE_PANELS);
  job.number = tile;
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
