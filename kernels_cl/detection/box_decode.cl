// The anchor grid and the decode step, a box per work-item. The structs mirror plans.hpp, which
// also says why nothing here is fused and why `exp` is not called.

typedef struct {
  int rows;
  int columns;
  int per_cell;
  Storage cells;
  float per_row[4];
  float per_column[4];
  float low;
  float top;
} GridPlan;

typedef struct {
  int images;
  int rows;
  int classes;
  int box_pitch;
  int centered;
  Storage boxes;
  Storage deltas;
  Storage output;
  float inverse_weights[4];
  float box_scale;
  float output_scale;
  float extra_pixel;
  float dropped_pixel;
  float clip;
  float low;
  float top[2];
} DecodePlan;

#define FLOAT4_OF(array) (float4)(array[0], array[1], array[2], array[3])

__kernel void anchor_grid(TENSOR(const uchar, cells), TENSOR(float, output), GridPlan plan) {
  const uint id = get_global_id(0);
  if (id >= plan.rows * plan.columns * plan.per_cell) return;
  OPEN(cells);
  OPEN(output);
  const uint cell = id / plan.per_cell;
  const float4 shift = (float)(cell % plan.columns) * FLOAT4_OF(plan.per_column) +
                       (float)(cell / plan.columns) * FLOAT4_OF(plan.per_row);
  const float4 box = load_box(plan.cells, cells, 4 * (id % plan.per_cell)) + shift;
  vstore4(AT_MOST(AT_LEAST(box, (float4)plan.low), (float4)plan.top), id, output);
}

// exp(x) / 2.
float2 halved_exp(float2 x) {
  const float coefficients[] = {EXP_SERIES};
  const float2 n = rint(x * INVERSE_LN2);
  const float2 r = x - n * LN2_HIGH - n * LN2_LOW;
  float2 series = coefficients[0];
  for (int i = 1; i < sizeof coefficients / sizeof(float); ++i)
    series = series * r + coefficients[i];
  return series * as_float2((convert_int2_sat(n) + 126) << 23);
}

__kernel void decode_boxes(TENSOR(const uchar, boxes), TENSOR(const uchar, deltas),
                           TENSOR(uchar, output), DecodePlan plan) {
  const uint id = get_global_id(0);
  if (id >= plan.images * plan.rows * plan.classes) return;
  OPEN(boxes);
  OPEN(deltas);
  OPEN(output);
  const uint row = id / plan.classes % plan.rows;
  const float4 box = load_box(plan.boxes, boxes, (row + 1) * plan.box_pitch - 4) * plan.box_scale;
  const float4 delta = load_box(plan.deltas, deltas, 4 * id) * FLOAT4_OF(plan.inverse_weights);

  const float2 size = plan.centered ? box.hi : box.hi - box.lo + plan.extra_pixel;
  const float2 center = (plan.centered ? box.lo : box.lo + 0.5f * size) + delta.lo * size;
  const float2 growth = AT_MOST(AT_LEAST(delta.hi, (float2)LEAST_EXPONENT), (float2)plan.clip);
  const float2 reach = halved_exp(growth) * size;
  const float4 corners = JOIN(float4, center - reach, center + reach - plan.dropped_pixel);
  const float4 top = (float4)(plan.top[0], plan.top[1], plan.top[0], plan.top[1]);
  store_box(plan.output, output, 4 * id,
            AT_MOST(AT_LEAST(corners, (float4)plan.low), top) * plan.output_scale);
}
