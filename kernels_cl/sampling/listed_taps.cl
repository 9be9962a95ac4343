// Taps that the host has listed, the same for every image. The list holds where each cell's taps
// start, down and then across, and where the last end; then the pixel and the weight of each tap.

typedef struct {
  const __global int* next;
  const __global int* end;
  float coverage;
} Walk;

bool next_tap(Walk* walk, int* pixel, float* weight) {
  if (walk->next == walk->end) return false;
  *pixel = *walk->next++;
  *weight = as_float(*walk->next++);
  return true;
}

void start_walk(const __global int* list, int cell, Walk* walk) {
  walk->next = list + list[cell];
  walk->end = list + list[cell + 1];
  walk->coverage = walk->next != walk->end;
}

bool place(const Geometry* g, const __global BOX* unused, const __global int* list, int box, int y,
           int x, int* image, Walk* down, Walk* across) {
  *image = box;
  start_walk(list, y, down);
  start_walk(list, g->cells_down + x, across);
  return true;
}
