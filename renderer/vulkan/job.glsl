// What the host and the compute shaders tell each other, beside the frame. `Address` is a device address.
//
// A frame takes three shaders. bin.comp walks the scene once for each bin of the screen and lists what it finds by
// tile; tile.comp draws those lists. A bin that outgrows its lists is left to crowded.comp, which walks the scene for
// each of its tiles and draws as it goes, so it needs no lists and drops nothing.
//
// The bins of a 3D frame are packets of rays. With one ray a pixel it goes the same way: survey.comp lists each slab of
// each packet, and trace.comp draws those lists. What outgrows them, and all of a finer frame, is left to rays.comp,
// which walks the scene as its rays go. Packets that are crowded even so are left to the C++ build.

const int kTilePx = 8;
const int kBinPx = 32;
const uint kBinTiles = 16u;
const uint kRegionsPerJob = 16u;

struct JobRegion {
  dvec2 corner_px;  // Of its first bin, on the world's grid.
  ivec4 area_px;    // The region, from that corner.
  ivec2 canvas_px;  // Where that corner falls on the canvas.
  uint columns;     // Of bins.
  uint end_bin;     // The bins of all regions are numbered in one run.
};

// Counted by the shaders and read back after each submission.
struct JobStatus {
  uint crowded_bins;
  uint taken_tiles;  // Of those bins.
  uint finished_tiles;
  uint nodes;
  uint primitives;
  // Of one pass in 3D: the packets that trace.comp has left to rays.comp, and those that this has taken.
  uint unsurveyed;
  uint taken_packets;
};

// The frame's table follows the job, and the numbers of the crowded bins follow that.
struct Job {
  JobStatus status;
  uint format;
  uint stride_bytes;
  uint plane_bytes;
  uint table_words;
  uint packets_per_workgroup;  // The most that rays.comp takes.
  JobRegion regions[kRegionsPerJob];
};

// Push constants: exactly the 128 bytes that every device has.
struct Dispatch {
  Frame frame;
  Address scene;  // The scene, or if it lies in several buffers, the address of each 2^kMapShift words of it.
  Address job;
  Address pixels;
  Address lists;    // `kListBytes` for each bin of a pass.
  Address saved;    // `kSavedBytes` for each workgroup of crowded.comp.
  Address entries;  // A stack of `stack_capacity` for each workgroup, and beside it `affines`.
  Address affines;
  uint stack_capacity;
  uint first_bin;  // Of this pass.
  uint resume;     // Whether crowded.comp carries on from `saved`. In 3D, see below.
  uint end_bin;    // Of this pass, in 3D.
};

// Whether a packet needs rays.comp shows only when it is traced, and rays.comp takes long over each. So those that may
// are traced first, and rays.comp then runs beside the rest.
const uint kNoSurvey = 0u;
const uint kDoubtfulPackets = 1u;
const uint kOtherPackets = 2u;

const uint kMapShift = 18u;
const uint kListBytes = 688u * 1024u;
const uint kItemBytes = 432u * 1024u;  // Of `lists`, for each workgroup of rays.comp.
const uint kSurveyBytes = 10304u;
const uint kSurveysPerWorkgroup = 2u;
const uint kPacketQuarters = 4u;  // The workgroups of trace.comp for one packet.
const uint kSavedBytes = 20u * 1024u;

// A walk pops several entries a step while its stack is lower than this, and one after that, for which the scene
// states a bound. One step pushes at most two entries a thread.
const uint kWideStack = 384u;
const uint kMostPushes = 512u;
