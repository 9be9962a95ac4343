// Where ROI align samples a region: the twin of compute/sampling/roi_taps.cpp.

typedef struct {
  float start, step, share;
  float last_pixel;
  int sample, end;  // Those that lie on the map and are still to come.
  int pixel;
  float carried;  // What the samples so far give the next pixel.
  float coverage;
} Walk;

float sample_at(const Walk* walk, int k) { return walk->start + (k + 0.5f) * walk->step; }

float position_of_next(const Walk* walk) {
  return clamp(sample_at(walk, walk->sample), 0.0f, walk->last_pixel);
}

// How many samples lie at or below `bound`. A search, since a huge region has millions.
int samples_up_to(const Walk* walk, int count, float bound) {
  int low = 0;
  for (int high = count; low < high;) {
    const int middle = (low + high) / 2;
    if (sample_at(walk, middle) > bound) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

bool next_tap(Walk* walk, int* pixel, float* weight) {
  if (walk->sample >= walk->end && walk->carried == 0) return false;
  walk->pixel = walk->carried > 0 ? walk->pixel + 1 : (int)position_of_next(walk);
  float sum = walk->carried;
  walk->carried = 0;
  for (; walk->sample < walk->end && position_of_next(walk) < walk->pixel + 1; ++walk->sample) {
    const float fraction = position_of_next(walk) - walk->pixel;
    sum += 1 - fraction;
    walk->carried += fraction;
  }
  *pixel = walk->pixel;
  *weight = sum * walk->share;
  return true;
}

void start_walk(const Geometry* g, float from, float to, int side, int cells, int cell,
                Walk* walk) {
  const float shift = g->aligned ? 0.5f : 0;
  from -= shift;
  to -= shift;
  const float bin = (g->aligned ? to - from : fmax(to - from, 1.0f)) / cells;
  const float count = g->sampling_ratio > 0 ? g->sampling_ratio : ceil(bin);
  walk->start = from + (bin < 0 ? cell + 1 : cell) * bin;
  walk->step = fabs(bin) / count;
  walk->share = 1 / count;
  walk->last_pixel = side - 1;
  walk->sample = samples_up_to(walk, count, -1 - FLT_EPSILON);
  walk->end = samples_up_to(walk, count, side);
  walk->pixel = 0;
  walk->carried = 0;
  walk->coverage = walk->sample < walk->end;
}
