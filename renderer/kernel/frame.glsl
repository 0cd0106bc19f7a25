// What the host tells the kernel about one draw.

// Outlines fade in while a shape grows between these thicknesses.
const float kOutlineFromPx = 4.0f;
const float kOutlineFullPx = 9.0f;

// Dashes run along x + y, which is constant on one diagonal, so their gaps keep a trace of the line.
const float kGapAlpha = 0.2f;

// The frame's table holds a paint for each rank in draw order, then each layer's rank (or kHidden), then the stipples.
const uint kHidden = 0xffffffffu;
const uint kPaintFill = 0u;      // Four floats: the channels, and the alpha where the stipple is clear.
const uint kPaintFrame = 4u;     // The same for the outline.
const uint kPaintPatterns = 8u;  // Stipple width, stipple height and dash period, a byte each; 0 where plain.
const uint kPaintStippleAlpha = 9u;
const uint kPaintStipple = 10u;
const uint kPaintDashes = 11u;
const uint kPaintHalfWidth = 12u;
const uint kPaintBucketBit = 13u;
const uint kPaintRamp = 14u;  // Two floats: see `with_pyramids`.
const uint kPaintWords = 16u;

const uint kOutputRgbx = 0u;
const uint kOutputNv12 = 1u;
const uint kOutputCoverage = 2u;  // One plane of bytes per rank.

struct Frame {
  double dbu_per_px;
  double phase_x_px;
  double phase_y_px;
  uint cell;
  uint orientation;
  float texel_limit_px;  // The widest texel that may stand in for geometry; 0 allows none.
  float line_reach_px;   // Half the widest outline; 0 if there are none.
  uint patterned;        // Whether any paint has a stipple or dashes.
  uint paint_count;
  uint layers;  // The buckets of all paints.
  uint background;
};
