// Which pixels ROI pool compares: the twin of compute/sampling/roi_taps.cpp.

typedef struct {
  int pixel, end;
  float coverage;
} Walk;

bool next_tap(Walk* walk, int* pixel, float* weight) {
  *pixel = walk->pixel++;
  *weight = 1;
  return *pixel < walk->end;
}

void start_walk(const Geometry* unused, float from, float to, int side, int cells, int cell,
                Walk* walk) {
  from = round(from);
  const float bin = fmax(round(to) - from + 1, 1.0f) / cells;
  walk->pixel = clamp((int)(from + floor(cell * bin)), 0, side);
  walk->end = clamp((int)(from + ceil((cell + 1) * bin)), 0, side);
  walk->coverage = walk->pixel < walk->end;
}
