// What resample.cl is told. resample_arguments.hpp has the same structs, member for member.
// Distances are in elements.

typedef struct {
  long offset, image_stride, channel_stride, row_stride, pixel_stride;
  int row_shift, pixel_shift;
  float zero_point;
  int unused;
} Plane;

// Where boxes are sampled; each operator reads its own members.
typedef struct {
  long box_stride, corner_stride, index_stride;
  int images, height, width, cells_down, cells_across;
  int has_boxes, has_count;
  int sampling, nearest, letterbox;
  int sampling_ratio, aligned;
  float spatial_scale, box_scale, box_zero_point;
  int depth;
} Geometry;

typedef struct {
  Plane planes[3];
  Geometry geometry;
  long out_strides[4];
  uint items, channels, lanes, chunks;
  float out_zero_point;
  float luma, first_q, middle_p, middle_q, last_p;
} Arguments;

// An operator's file defines the type `Walk`, over the taps of one cell along one axis, and:
//
//   bool place(geometry, boxes, indices, box, y, x, int* image, Walk* down, Walk* across)
//       false if the box selects nothing; each walk's `coverage` is that of its cell
//   bool next_tap(Walk* walk, int* pixel, float* weight)
