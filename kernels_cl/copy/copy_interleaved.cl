// Items for copy.cl: on one side a word of each of WAYS planes, and on the other the same UNITs in
// one record, taking turns. FROM_PLANES says which side is the source.

#define LANES (4 / (int)sizeof(UNIT))
#define BITS (32 / LANES)

typedef struct {
  uint words[WAYS];
} Item;

// Records of two and four words are aligned for one access.
#if WAYS == 3
#define LOAD_RECORD(from) vload3(0, (const __global uint*)(from))
#define STORE_RECORD(to, record) vstore3(record, 0, (__global uint*)(to))
#else
#define LOAD_RECORD(from) (*(const __global PASTE(uint, WAYS)*)(from))
#define STORE_RECORD(to, record) (*(__global PASTE(uint, WAYS)*)(to) = (record))
#endif

Item load_item(const __global uchar* from, Planes planes) {
  Item item;
#if FROM_PLANES
#pragma unroll
  for (int i = 0; i < WAYS; ++i) item.words[i] = *(const __global uint*)(from + planes.offsets[i]);
#else
  PASTE(vstore, WAYS)(LOAD_RECORD(from), 0, item.words);
#endif
  return item;
}

void store_item(__global uchar* to, Planes planes, Item item) {
  uint words[WAYS] = {0};
#pragma unroll
  for (int in_record = 0; in_record < WAYS * LANES; ++in_record) {
    const int in_planes = in_record % WAYS * LANES + in_record / WAYS;
    const int source = FROM_PLANES ? in_planes : in_record;
    const int target = FROM_PLANES ? in_record : in_planes;
    const uint unit = (UNIT)(item.words[source / LANES] >> source % LANES * BITS);
    words[target / LANES] |= unit << target % LANES * BITS;
  }
#if FROM_PLANES
  STORE_RECORD(to, PASTE(vload, WAYS)(0, words));
#else
#pragma unroll
  for (int i = 0; i < WAYS; ++i) *(__global uint*)(to + planes.offsets[i]) = words[i];
#endif
}
