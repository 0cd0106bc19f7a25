// Reads the frame's table, through the target's `table` and `table_vector`.

uint paint_word(uint rank, uint field) {
  return table(rank * kPaintWords + field);
}

// A colour and its alpha.
vec4 paint_color(uint rank, uint field) {
  return table_vector(rank * kPaintWords + field);
}

// Above any rank if the layer is hidden.
uint rank_of(uint attr) {
  return min(table(frame.paint_count * kPaintWords + layer_of(attr)), 2u * kMaxLayers);
}

float paint_float(uint rank, uint field) {
  return uintBitsToFloat(paint_word(rank, field));
}

vec2 paint_ramp(uint rank) {
  vec4 last = table_vector(rank * kPaintWords + kPaintRamp - 2u);
  return vec2(last.z, last.w);
}

vec3 channels(uint color) {
  return vec3(float((color >> 16u) & 255u), float((color >> 8u) & 255u), float(color & 255u));
}

uint phase_of(double position_px, uint period_px) {
  return uint(int(position_px - floor((position_px + 0.5) / double(period_px)) * double(period_px)));
}

bool is_stippled(uint rank) {
  return (paint_word(rank, kPaintPatterns) & 255u) != 0u;
}

// The stipple's bits for a world pixel row.
uint stipple_row(uint rank, double y_px) {
  return table(paint_word(rank, kPaintStipple) + phase_of(y_px, (paint_word(rank, kPaintPatterns) >> 8u) & 255u));
}

// Which of those bits a world pixel column takes.
uint stipple_column(uint rank, double x_px) {
  return phase_of(x_px, paint_word(rank, kPaintPatterns) & 255u);
}

// The fill's alpha at full coverage.
float fill_alpha(uint rank, uint row, uint column) {
  return paint_float(rank, kPaintFill + 3u) + float(int((row >> column) & 1u)) * paint_float(rank, kPaintStippleAlpha);
}

bool is_dashed(uint rank) {
  return (paint_word(rank, kPaintPatterns) >> 16u) != 0u;
}

// A dashed outline's alpha where world x + y is `diagonal_px`.
float dash_alpha(uint rank, double diagonal_px) {
  uint phase = phase_of(diagonal_px, paint_word(rank, kPaintPatterns) >> 16u);
  return paint_float(rank, kPaintFrame + 3u) *
         (((paint_word(rank, kPaintDashes) >> phase) & 1u) != 0u ? 1.0f : kGapAlpha);
}
