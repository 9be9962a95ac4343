// The one selection and sort of the OpenCL target. `shortlist` gathers the entries of each list
// that may be among its k best, in any order, and rounds of `merge_runs` sort them. KEY is int or
// long. The structs mirror plans.hpp.

typedef PASTE(u, KEY) Rank;
#define KEY_BITS (8 * (int)sizeof(KEY))
#define GREATEST_KEY ((KEY)((Rank) - 1 >> 1))

typedef struct {
  long bytes;
  long infinity;
  long nan;
  long flip;
} KeyCoding;

typedef struct {
  long start;
  long outer;
  long inner;
  long item;
} Steps;

typedef struct {
  long outer;
  long inner;
  long length;
  Steps steps;
  KeyCoding coding;
} Lists;

// No two entries of a list are equal, so every order of work gives the same result.
typedef struct {
  Rank rank;  // Less is better.
  uint index;
} Entry;

bool is_before(Entry a, Entry b) {
  return a.rank < b.rank || (a.rank == b.rank && a.index < b.index);
}

long place_of(Steps steps, long outer, long inner, long item) {
  return steps.start + outer * steps.outer + inner * steps.inner + item * steps.item;
}

// Where a list starts.
long start_of(Steps steps, uint inner_lists, uint list) {
  return place_of(steps, list / inner_lists, list % inner_lists, 0);
}

Rank load_bits(int bytes, const __global uchar* source, long at) {
  if (bytes == sizeof(Rank)) return ((const __global Rank*)source)[at];
  return bytes == 2 ? ((const __global ushort*)source)[at] : source[at];
}

Rank rank_of_key(KEY key) { return key ^ GREATEST_KEY; }

Entry load_entry(Lists lists, const __global uchar* source, long start, uint index) {
  const KeyCoding coding = lists.coding;
  KEY key = load_bits(coding.bytes, source, start + index * lists.steps.item)
            << (KEY_BITS - 8 * (int)coding.bytes);
  if (coding.infinity != 0) {
    const KEY magnitude = key & GREATEST_KEY;
    key = magnitude > (KEY)coding.infinity ? (KEY)coding.nan : key < 0 ? -magnitude : magnitude;
  }
  const Entry entry = {rank_of_key(key ^ (KEY)coding.flip), index};
  return entry;
}

// An entry's digits are the element's bytes of its rank, then the four of its index.
Entry with_digit(Entry entry, int bytes, int digit, uint value) {
  if (digit < bytes) {
    entry.rank |= (Rank)value << (KEY_BITS - 8 - 8 * digit);
  } else {
    entry.index |= value << (24 - 8 * (digit - bytes));
  }
  return entry;
}

uchar digit_of(Entry entry, int bytes, int digit) {
  return digit < bytes ? entry.rank >> (KEY_BITS - 8 - 8 * digit)
                       : entry.index >> (24 - 8 * (digit - bytes));
}

Entry masked(Entry entry, Entry mask) {
  entry.rank &= mask.rank;
  entry.index &= mask.index;
  return entry;
}

// The digit of the `wanted`-th entry, and how many entries with that digit are wanted: 0 if all.
int2 find_digit(const __local int* histogram, int wanted) {
  int value = 0;
  for (; value < 240; value += 16) {
    int sum = 0;
    for (int i = 0; i < 16; ++i) sum += histogram[value + i];
    if (sum >= wanted) break;
    wanted -= sum;
  }
  for (; value < 255 && histogram[value] < wanted; ++value) wanted -= histogram[value];
  return (int2)(value, histogram[value] <= wanted ? 0 : wanted);
}

__kernel void clear_sizes(TENSOR(int, sizes), int count) {
  OPEN(sizes);
  if (get_global_id(0) < count) sizes[get_global_id(0)] = 0;
}

// A group per chunk of a list. It finds the leading digits of the chunk's k-th entry, one at a
// time, and appends the entries up to that one to the list's `slots`.
__kernel void shortlist(TENSOR(const uchar, source), TENSOR(const int, counts), int has_counts,
                        TENSOR(Entry, entries), TENSOR(int, sizes), Lists lists, long floor, int k,
                        int chunk, int chunks, int slots) {
  __local int histogram[256];
  __local int2 found;
  OPEN(source);
  OPEN(counts);
  OPEN(entries);
  OPEN(sizes);
  const int item = get_local_id(0);
  const int items = get_local_size(0);
  const uint list = get_group_id(0) / chunks;
  const long start = start_of(lists.steps, lists.inner, list);
  const int begin = get_group_id(0) % chunks * chunk;
  int end = min(begin + chunk, (int)lists.length);
  if (has_counts) end = clamp(counts[list / (uint)lists.inner], begin, end);
  const Rank worst = rank_of_key(floor);
  const int bytes = lists.coding.bytes;

  Entry last = {0, 0};
  Entry mask = {0, 0};
  for (int digit = 0, wanted = end - begin > k ? k : 0; wanted > 0; ++digit) {
    for (int value = item; value < 256; value += items) histogram[value] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int index = begin + item; index < end; index += items) {
      const Entry entry = load_entry(lists, source, start, index);
      const Entry known = masked(entry, mask);
      if (entry.rank <= worst && known.rank == last.rank && known.index == last.index) {
        atomic_inc(histogram + digit_of(entry, bytes, digit));
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) found = find_digit(histogram, wanted);
    barrier(CLK_LOCAL_MEM_FENCE);
    last = with_digit(last, bytes, digit, found.x);
    mask = with_digit(mask, bytes, digit, 255);
    wanted = found.y;
  }

  for (int index = begin + item; index < end; index += items) {
    const Entry entry = load_entry(lists, source, start, index);
    if (entry.rank <= worst && !is_before(last, masked(entry, mask))) {
      entries[list * slots + atomic_inc(sizes + list)] = entry;
    }
  }
}

int count_before(const __global Entry* run, int size, Entry entry) {
  int low = 0;
  while (low < size) {
    const int middle = (low + size) >> 1;
    const bool before = is_before(run[middle], entry);
    low = before ? middle + 1 : low;
    size = before ? size : middle;
  }
  return low;
}

// Merges sorted runs of `run` slots into runs of `merged`, of which only the first k matter. Each
// work-item moves one entry to its place: the number of entries, in all the runs, that beat it.
__kernel void merge_runs(TENSOR(const Entry, from), TENSOR(Entry, to), TENSOR(const int, sizes),
                         int lists, int slots, int run, int merged, int k) {
  OPEN(from);
  OPEN(to);
  OPEN(sizes);
  const uint id = get_global_id(0);
  const uint list = id / slots;
  const int slot = id % slots;
  if (list >= lists || slot >= sizes[list] || slot % run >= k) return;
  const Entry entry = from[id];
  const int first = slot - slot % merged;
  const int end = min(first + merged, sizes[list]);
  int place = 0;
  for (int start = first; start < end && place < k; start += run) {
    place += count_before(from + list * slots + start, min(min(run, k), end - start), entry);
  }
  if (place < k) to[list * slots + first + place] = entry;
}
