// Lays out weights that arrive at run time; see weights.hpp.

typedef struct {
  Divisor extents[7];  // The axes that number the lines, innermost first.
  int strides[7];
  Divisor depth, panels, panel;
  uint count, columns;
  int column_stride;
} Packing;

__kernel void pack_weights(TENSOR(const T, from), TENSOR(WEIGHT, to),
                           const Packing packing CODING_PARAMETERS) {
  uint item = get_global_id(0);
  if (item >= packing.count) return;
  OPEN(from);
  OPEN(to);
  const uint in_panel = take_digit(&item, packing.panel);
  const uint step = take_digit(&item, packing.depth);
  const uint column = take_digit(&item, packing.panels) * packing.panel.value + in_panel;
  uint line = item * packing.depth.value + step;
  uint offset = column * packing.column_stride;
  UNROLLED (int i = 0; i < 7; ++i) {
    offset += take_digit(&line, packing.extents[i]) * packing.strides[i];
  }
  Coding coding = OPEN_CODING(0, 0);
  skip_matrices(&coding, item);
  to[get_global_id(0)] =
      column < packing.columns ? packed_weight(coding, column, from[(int)offset]) : 0;
}
