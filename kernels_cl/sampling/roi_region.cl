// Reads a region of interest, for the `start_walk` of ROI align or ROI pool.

bool place(const Geometry* g, const __global BOX* regions, const __global int* unused, int box,
           int y, int x, int* image, Walk* down, Walk* across) {
  regions += box * g->box_stride;
  const float index = LOAD_BOX(regions, 0);
  *image = convert_int_sat(index);
  if (!(index >= 0) || *image >= g->images) return false;
  float corners[4];
  for (int i = 0; i < 4; ++i) {
    const float code = LOAD_BOX(regions + (i + 1) * g->corner_stride, 0);
    const float real = (code - g->box_zero_point) * g->box_scale;
    if (isnan(real)) return false;
    corners[i] = clamp(real * g->spatial_scale, (float)-MAX_SIDE, (float)MAX_SIDE);
  }
  start_walk(g, corners[1], corners[3], g->height, g->cells_down, y, down);
  start_walk(g, corners[0], corners[2], g->width, g->cells_across, x, across);
  return true;
}
