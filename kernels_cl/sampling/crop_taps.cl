// Where crop-resize samples a box: the twin of compute/sampling/crop_taps.cpp.

enum { TENSORFLOW, COMPUTE_LIBRARY, HALF_PIXEL };

typedef struct {
  float side, from, to, pixels, length, cells;
} Span;

// Two taps at most; one that is absent has no weight.
typedef struct {
  int pixel, second_pixel;
  float weight, second_weight;
  float coverage;
} Walk;

bool next_tap(Walk* walk, int* pixel, float* weight) {
  *pixel = walk->pixel;
  *weight = walk->weight;
  walk->pixel = walk->second_pixel;
  walk->weight = walk->second_weight;
  walk->second_weight = 0;
  return *weight > 0;
}

Span span_of(int sampling, float from, float to, int side, int cells) {
  const float unit = sampling == HALF_PIXEL ? side : side - 1;
  Span span = {side, from * unit, to * unit, 0, (to - from) * unit, cells};
  if (sampling == COMPUTE_LIBRARY) {
    span.from = floor(span.from + 0.5f);
    span.to = floor(span.to + 0.5f);
  }
  span.pixels = fabs(span.to - span.from) + (sampling == HALF_PIXEL ? 0.0f : 1.0f);
  return span;
}

void set_taps(Walk* walk, float pixel, float second_pixel, float second_weight, float coverage) {
  const Walk taps = {pixel, second_pixel, 1 - second_weight, second_weight, coverage};
  *walk = taps;
}

void set_bilinear(Walk* walk, float position) {
  const float low = floor(position);
  set_taps(walk, low, low + 1, position - low, 1);
}

void tensorflow_cell(const Span* span, float cell, bool nearest, Walk* walk) {
  float position = span->cells > 1 ? span->from + cell * (span->length / (span->cells - 1))
                                   : 0.5f * (span->from + span->to);
  const bool overshoots = span->from <= span->to ? position > span->to : position < span->to;
  if (overshoots && (position < 0 || position > span->side - 1)) position = span->to;
  if (position >= 0 && position <= span->side - 1) {
    set_bilinear(walk, nearest ? round(position) : position);
  }
}

void half_pixel_cell(const Span* span, float cell, bool nearest, Walk* walk) {
  const float centre = span->from + (cell + 0.5f) * (span->length / span->cells);
  if (centre >= 0 && centre <= span->side) {
    set_bilinear(walk, clamp(nearest ? floor(centre) : centre - 0.5f, 0.0f, span->side - 1));
  }
}

void compute_library_cell(const Span* span, float cell, bool nearest, Walk* walk) {
  const float along = cell * span->pixels / span->cells;
  const float whole = floor(along);
  const float fraction = nearest ? 0 : along - whole;
  const float direction = span->to < span->from ? -1 : 1;
  const float near = span->from + direction * whole;
  const float far = near + direction;
  const bool has_near = near >= 0 && near < span->side;
  const bool has_far = fraction > 0 && whole + 1 < span->pixels && far >= 0 && far < span->side;
  if (has_near) {
    set_taps(walk, near, far, has_far ? fraction : 0, has_far ? 1 : 1 - fraction);
  } else if (has_far) {
    set_taps(walk, far, far, 0, fraction);
  }
}

void start_walk(const Geometry* geometry, const Span* span, int size, int at, Walk* walk) {
  const int cell = at - (size - (int)span->cells) / 2;
  set_taps(walk, 0, 0, 0, 0);
  if (cell < 0 || cell >= span->cells) return;
  if (geometry->sampling == TENSORFLOW) tensorflow_cell(span, cell, geometry->nearest, walk);
  if (geometry->sampling == HALF_PIXEL) half_pixel_cell(span, cell, geometry->nearest, walk);
  if (geometry->sampling == COMPUTE_LIBRARY) {
    compute_library_cell(span, cell, geometry->nearest, walk);
  }
}

float letterboxed(const Span* span, float zoom) {
  return fmax(fmin(rint(span->pixels * zoom), span->cells), 1.0f);
}

bool place(const Geometry* g, const __global BOX* boxes, const __global int* indices, int box,
           int y, int x, int* image, Walk* down, Walk* across) {
  float corners[4] = {0, 0, 1, 1};
  *image = box;
  if (g->has_boxes) {
    *image = indices[box * g->index_stride];
    for (int i = 0; i < 4; ++i) {
      corners[i] = LOAD_BOX(boxes + box * g->box_stride + i * g->corner_stride, 0);
      if (!isfinite(corners[i])) return false;
    }
  }
  if (*image < 0 || *image >= g->images) return false;

  Span rows = span_of(g->sampling, corners[0], corners[2], g->height, g->cells_down);
  Span columns = span_of(g->sampling, corners[1], corners[3], g->width, g->cells_across);
  if (g->letterbox) {
    const float zoom = fmin(rows.cells / rows.pixels, columns.cells / columns.pixels);
    rows.cells = letterboxed(&rows, zoom);
    columns.cells = letterboxed(&columns, zoom);
  }
  start_walk(g, &rows, g->cells_down, y, down);
  start_walk(g, &columns, g->cells_across, x, across);
  return true;
}
