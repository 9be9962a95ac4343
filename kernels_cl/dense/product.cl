// Convolution and matrix product as one problem: a stack of matrices y = x weights, where a row of
// x is a window that is never stored. The structs mirror those of product.hpp and schedule.hpp.

typedef struct {
  Divisor extent;
  int x, weights, bias, residual, y;
} Axis;

typedef struct {
  Divisor taps;
  uint input, stride, dilation, before, x;
} WindowAxis;

typedef struct {
  Axis matrix_axes[6];
  Axis row_axes[4];
  WindowAxis window[3];
  Divisor channels, filters_per_group;
  uint matrix_rank, matrices, rows, columns, depth;
  int channel_stride;
  uint pixel_alignment, has_bias, has_residual;
  float low, high;
} Product;

typedef struct {
  Divisor band, tiles_across, bands, splits, panel;
  uint split_depth, padded_columns;
} Tiling;

// ---- The loader ----
// A place in x is a position along three spatial axes (xyz) and an offset (w). The places of a row
// and of a tap add up to that of an element. Sums wrap, so a position before the input is huge.

typedef struct {
  uint4 place;
  int residual, y;
} Row;

INLINE uint4 place_at(const Product* p, uint x, uint y, uint z, uint offset) {
  return (uint4)(x, y, z, offset + x * p->window[0].x + y * p->window[1].x + z * p->window[2].x);
}

// Rows past the last repeat it, so that only stores need a check.
INLINE Row row_at(const Product* p, uint index) {
  index = min(index, p->rows - 1);
  uint at[4];
  uint x = 0, residual = 0, y = 0;
  UNROLLED(int i = 0; i < 4; ++i) {
    at[i] = i < 3 ? take_digit(&index, p->row_axes[i].extent) : index;
    x += at[i] * p->row_axes[i].x;
    residual += at[i] * p->row_axes[i].residual;
    y += at[i] * p->row_axes[i].y;
  }
  const WindowAxis* w = p->window;
  const uint4 padded =
      place_at(p, at[0] * w[0].stride, at[1] * w[1].stride, at[2] * w[2].stride, x);
  const Row row = {padded - place_at(p, w[0].before, w[1].before, w[2].before, 0), residual, y};
  return row;
}

// Step `k` of the reduction, which runs over the window with channels innermost.
INLINE uint4 tap_at(const Product* p, uint k) {
  const WindowAxis* w = p->window;
  const uint channel = take_digit(&k, p->channels);
  const uint x = take_digit(&k, w[0].taps) * w[0].dilation;
  const uint y = take_digit(&k, w[1].taps) * w[1].dilation;
  return place_at(p, x, y, k * w[2].dilation, channel * p->channel_stride);
}

INLINE bool is_inside(const Product* p, uint4 place) {
  return (place.x < p->window[0].input) & (place.y < p->window[1].input) &
         (place.z < p->window[2].input);
}

// The caller vouches for aligned vectors.
INLINE Terms load_terms(Coding coding, const __global T* at) {
  return terms_of(coding, *(const __global StoredTerms*)at);
}

INLINE Terms load_weights(const __global WEIGHT* at) {
  return weight_terms(*(const __global WIDE(WEIGHT)*)at);
}

// ---- Jobs ----

// One tile of one matrix, over one split of the reduction.
typedef struct {
  const __global T *x, *residual;
  const __global WEIGHT* weights;
  const __global Bias* bias;
  __global RESULT* y;
  __global SUM* partial;  // [matrix][split][row][padded column]
  Coding coding;
  uint row, column;  // Where the tile starts.
  uint begin, end;   // The steps of the reduction.
} Job;

#define PRODUCT_PARAMETERS                                                             \
  TENSOR(const T, x), TENSOR(const WEIGHT, weights), TENSOR(const Bias, bias),         \
      TENSOR(const T, residual), TENSOR(RESULT, y), TENSOR(SUM, partial), const Product p, \
      const Tiling tiling

#define OPENED(name) (OPEN(name))
#define OPEN_JOB()                                                                       \
  {OPENED(x), OPENED(residual), OPENED(weights), OPENED(bias), OPENED(y), OPENED(partial), \
   OPEN_CODING(p.low, p.high)}

INLINE void go_to_matrix(Job* job, const Product* p, const Tiling* tiling, uint matrix) {
  job->partial += matrix * tiling->splits.value * p->rows * tiling->padded_columns;
  UNROLLED(int i = 0; i < 6; ++i) {
    if (i < p->matrix_rank) {
      const Axis axis = p->matrix_axes[i];
      const int index = take_digit(&matrix, axis.extent);
      job->x += index * axis.x;
      job->weights += index * axis.weights * p->depth * tiling->padded_columns;
      job->bias += index * axis.bias;
      job->residual += index * axis.residual;
      job->y += index * axis.y;
      skip_matrices(&job->coding, index * axis.weights);
    }
  }
}

// Tiles are numbered down a band, across, from band to band, by split and by matrix. Gives whether
// there is such a tile.
INLINE bool go_to_tile(Job* job, const Product* p, const Tiling* tiling, uint tile, uint rows,
                       uint columns) {
  const uint in_band = take_digit(&tile, tiling->band);
  job->column = take_digit(&tile, tiling->tiles_across) * columns;
  job->row = (take_digit(&tile, tiling->bands) * tiling->band.value + in_band) * rows;
  const uint split = take_digit(&tile, tiling->splits);
  job->begin = split * tiling->split_depth;
  job->end = min(job->begin + tiling->split_depth, p->depth);
  job->partial += split * p->rows * tiling->padded_columns;
  go_to_matrix(job, p, tiling, tile);
  return tile < p->matrices && job->row < p->rows;
}

// Where a column of the packed weights starts; its steps lie `panel` apart.
INLINE uint column_offset(const Product* p, const Tiling* tiling, uint column) {
  const uint in_panel = take_digit(&column, tiling->panel);
  return column * p->depth * tiling->panel.value + in_panel;
}
