// Where the point of a grid samples an image of AXES axes, with TAPS pixels along each. The layers
// of a volume lie one below the other, so the walk down takes two axes.

enum { ZEROS, BORDER, REFLECTION };

typedef struct {
  float position;
  int side;
} Axis;

typedef struct {
  Axis inner, outer;
  int axes;  // How many of those count.
  int padding, aligned;
  int tap;
  float coverage;
} Walk;

Axis axis_at(float coordinate, int side, bool aligned) {
  const float limit = (float)REACH / side;
  const float along = AT_MOST(AT_LEAST(coordinate, -limit), limit) + 1;
  const Axis axis = {aligned ? along * 0.5f * (side - 1) : (along * side - 1) * 0.5f, side};
  return axis;
}

float weight_at(float distance) {
  if (TAPS < 4) return TAPS == 2 ? 1 - distance : 1 + 0 * distance;
  return distance <= 1 ? ((SLOPE + 2) * distance - (SLOPE + 3)) * distance * distance + 1
                       : SLOPE * (((distance - 5) * distance + 8) * distance - 4);
}

// Gives the pixel of tap `number`, and multiplies `weight` by its own. A NaN reads the first pixel.
int take_tap(const Walk* walk, Axis axis, int number, float* weight) {
  const float at = TAPS == 1 ? rint(axis.position) : floor(axis.position) + (number + 1 - TAPS / 2);
  const int index = isnan(at) ? 0 : (int)at, last = axis.side - 1;
  *weight *= weight_at(fabs(at - axis.position));
  if (index >= 0 && index <= last) return index;
  if (walk->padding == ZEROS) *weight = 0;
  if (walk->padding != REFLECTION || last == 0) return clamp(index, 0, last);
  const int doubled = !walk->aligned;
  const int within = (index < 0 ? -index - doubled : index) % (2 * (last + doubled));
  return within <= last ? within : 2 * last + doubled - within;
}

bool next_tap(Walk* walk, int* pixel, float* weight) {
  const int count = (walk->axes > 0 ? TAPS : 1) * (walk->axes > 1 ? TAPS : 1);
  while (walk->tap < count) {
    const int tap = walk->tap++;
    *weight = 1;
    *pixel = walk->axes > 0 ? take_tap(walk, walk->inner, tap % TAPS, weight) : 0;
    if (walk->axes > 1)
      *pixel += take_tap(walk, walk->outer, tap / TAPS, weight) * walk->inner.side;
    if (*weight != 0) return true;
  }
  return false;
}

bool place(const Geometry* g, const __global BOX* grid, const __global int* unused, int box, int y,
           int x, int* image, Walk* down, Walk* across) {
  grid += (((long)box * g->cells_down + y) * g->cells_across + x) * AXES;
  float3 point = (float3)(LOAD_BOX(grid, 0), AXES > 1 ? LOAD_BOX(grid, 1) : 0.0f,
                          AXES > 2 ? LOAD_BOX(grid, 2) : 0.0f);
  if (any(isnan(point))) point = NAN;  // Or another axis could leave it no tap.
  const Axis layers = axis_at(point.z, g->depth, g->aligned);
  const Axis rows = axis_at(point.y, AXES > 2 ? g->height / g->depth : g->height, g->aligned);
  const Walk walk = {rows, layers, AXES - 1, g->sampling, g->aligned, 0, 1};
  *image = box;
  *down = *across = walk;
  across->inner = axis_at(point.x, g->width, g->aligned);
  across->axes = 1;
  return true;
}
