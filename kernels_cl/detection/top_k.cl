// The outputs of top-k, after ranking.cl.

typedef struct {
  Lists lists;
  long k;
  Steps output;
} TopKPlan;

void put(TopKPlan plan, const __global uchar* source, __global uchar* values, __global int* indices,
         uint list, uint place, uint index) {
  const Lists lists = plan.lists;
  const long from = start_of(lists.steps, lists.inner, list) + index * lists.steps.item;
  const long to = start_of(plan.output, lists.inner, list) + place * plan.output.item;
  const Rank bits = load_bits(lists.coding.bytes, source, from);
  switch (lists.coding.bytes) {
    case 1: values[to] = bits; break;
    case 2: ((__global ushort*)values)[to] = bits; break;
    default: ((__global Rank*)values)[to] = bits; break;
  }
  indices[to] = index;
}

// A work-item per element of the outputs.
__kernel void write_top_k(TENSOR(const uchar, source), TENSOR(uchar, values), TENSOR(int, indices),
                          TopKPlan plan, TENSOR(const Entry, sorted), int slots) {
  const uint list = (uint)get_global_id(0) / (uint)plan.k;
  const uint place = (uint)get_global_id(0) % (uint)plan.k;
  if (list >= plan.lists.outer * plan.lists.inner) return;
  OPEN(source);
  OPEN(values);
  OPEN(indices);
  OPEN(sorted);
  put(plan, source, values, indices, list, place, sorted[list * slots + place].index);
}

// All of top-k for short lists: a work-item scans its list once for each place.
__kernel void scan_top_k(TENSOR(const uchar, source), TENSOR(uchar, values), TENSOR(int, indices),
                         TopKPlan plan) {
  const uint list = get_global_id(0);
  if (list >= plan.lists.outer * plan.lists.inner) return;
  OPEN(source);
  OPEN(values);
  OPEN(indices);
  const long start = start_of(plan.lists.steps, plan.lists.inner, list);
  Entry previous = {0, 0};
  for (int place = 0; place < (int)plan.k; ++place) {
    Entry best = {(Rank)-1, UINT_MAX};
    for (int index = 0; index < (int)plan.lists.length; ++index) {
      const Entry entry = load_entry(plan.lists, source, start, index);
      if (is_before(entry, best) && (place == 0 || is_before(previous, entry))) best = entry;
    }
    put(plan, source, values, indices, list, place, best.index);
    previous = best;
  }
}
