// Where ROI align samples a region: the twin of compute/sampling/roi_taps.cpp.

// What a cell's samples give one pixel. For their mean, `most` is the sum.
typedef struct {
  float least, most;
} Weights;

typedef struct {
  float start, step, share;
  float last_pixel;
  int sample, end;  // Those that lie on the map and are still to come.
  int pixel;
  Weights carried;      // For the next pixel.
  float second_weight;  // Of this pixel, for a maximum; negative once it is taken.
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

void add_weight(Weights* weights, float weight) {
  weights->least = fmin(weights->least, weight);
  weights->most = MAXIMUM ? fmax(weights->most, weight) : weights->most + weight;
}

bool next_tap(Walk* walk, int* pixel, float* weight) {
  *pixel = walk->pixel;
  *weight = walk->second_weight;
  walk->second_weight = -1;
  if (MAXIMUM && *weight >= 0) return true;
  if (walk->sample >= walk->end && walk->carried.most == 0) return false;
  walk->pixel = walk->carried.most > 0 ? walk->pixel + 1 : (int)position_of_next(walk);
  Weights weights = walk->carried;
  walk->carried.least = 1;
  walk->carried.most = 0;
  for (; walk->sample < walk->end && position_of_next(walk) < walk->pixel + 1; ++walk->sample) {
    const float fraction = position_of_next(walk) - walk->pixel;
    add_weight(&weights, 1 - fraction);
    if (!MAXIMUM || fraction > 0) add_weight(&walk->carried, fraction);
    if (fraction == 0) weights.least = 0;
  }
  *pixel = walk->pixel;
  *weight = MAXIMUM ? weights.most : weights.most * walk->share;
  walk->second_weight = weights.least;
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
  walk->carried.least = walk->end - walk->sample < count ? 0 : 1;
  walk->carried.most = 0;
  walk->second_weight = -1;
  walk->coverage = walk->sample < walk->end;
}
