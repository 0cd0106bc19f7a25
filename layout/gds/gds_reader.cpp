#include "layout/gds/gds_reader.h"

#include <fmt/core.h>

#include <cstring>

#include "layout/gds/record_stream.h"
#include "layout/load/part_builder.h"
#include "layout/load/pipeline.h"
#include "layout/memory_error.h"

namespace diecast {
namespace {

using enum GdsRecord;
using namespace std::string_view_literals;

constexpr uint64_t kPartBytes = 1 << 20;

bool begins_element(GdsRecord type) {
  return type == kBoundary || type == kPath || type == kSref || type == kAref || type == kText || type == kNode ||
         type == kBox;
}

/// Records about the library or a cell that have no bearing on the picture.
bool is_bookkeeping(GdsRecord type) {
  constexpr std::array kTypes = {kHeader,    kBgnLib,    kLibName,  kRefLibs,    kFonts,    kGenerations,
                                 kAttrTable, kStypTable, kStrType,  kTapeNum,    kTapeCode, kStrClass,
                                 kFormat,    kMask,      kEndMasks, kLibDirSize, kSrfName,  kLibSecur};
  return std::ranges::find(kTypes, type) != kTypes.end();
}

/// The place after an ENDEL is a seam. Coordinates can spell one by chance, so what follows it must fit too.
std::optional<size_t> guess_seam(std::string_view bytes) {
  constexpr std::string_view kEndThenEmptyRecord = "\0\4\x11\0\0\4"sv;
  constexpr size_t kPatternBytes = 12;
  for (size_t at = 0; (at = bytes.find(kEndThenEmptyRecord, at)) != std::string_view::npos; ++at) {
    if (at + kPatternBytes > bytes.size()) break;
    const auto opener = static_cast<GdsRecord>(bytes[at + 6]);
    const auto field = static_cast<GdsRecord>(bytes[at + 10]);
    if (begins_element(opener) && (field == kLayer || field == kSname || field == kElFlags || field == kPlex)) {
      return at + 4;
    }
  }
  return std::nullopt;
}

/// The records of one element. They may come in any order.
struct Element {
  GdsRecord kind = kBoundary;
  std::optional<uint16_t> layer;
  uint16_t datatype = 0;
  uint16_t path_type = 0;
  int32_t width_dbu = 0;
  std::optional<int32_t> first_extension_dbu;
  std::optional<int32_t> last_extension_dbu;
  CellKey cell = kNone;
  uint16_t flags = 0;
  Transform transform;
  std::optional<std::array<uint16_t, 2>> columns_rows;
  PropertiesIndex properties = kNone;
  bool has_points = false;
};

class GdsParser {
public:
  GdsParser(Input& input, Part& part) : input_(input), part_(part), source_(input, part.begin) {}

  void run(uint64_t until) {
    try {
      if (part_.begin > 0) {
        builder_.begin_cell(kNone, part_.begin);
        if (!read_elements(until)) return;
      }
      while (find_cell()) {
        if (!read_elements(until)) return;
      }
      part_.is_last = true;
      note_second_library();
      source_.verify_rest();
    } catch (const InputError& error) {
      builder_.fail(describe_offset(input_, faulty_element_.value_or(records_.offset())), error.what());
      part_.failure.value().for_want_of_memory = is_memory_error(error);
    }
  }

private:
  /// Tapes were padded to whole blocks, so anything may follow ENDLIB. Only another header there is worth a word.
  void note_second_library() {
    constexpr size_t kLongestPadding = 2048;
    std::string tail;
    for (size_t left = kLongestPadding + kGdsMagic.size(); left > 0 && !stream_.at_end(); --left) {
      tail += static_cast<char>(stream_.byte());
    }
    if (tail.find(kGdsMagic) != std::string::npos) builder_.note(Oddity::kSecondLibrary);
  }

  /// Reads on into the next cell. Returns false at ENDLIB.
  bool find_cell() {
    const bool in_header = part_.pieces.empty();
    PropertiesIndex stray_properties = kNone;
    while (records_.next() != kBgnStr && records_.type() != kEndLib) {
      if (records_.type() == kUnits && in_header) {
        builder_.set_unit(records_.real(1) * 1e6);
      } else if (!read_property(in_header ? part_.file_properties : stray_properties) &&
                 !is_bookkeeping(records_.type())) {
        records_.throw_misplaced("outside a cell");
      }
    }
    if (in_header && !part_.dbu_um) builder_.note(Oddity::kMissingUnits);
    if (records_.type() == kEndLib) return false;

    const uint64_t offset = records_.offset();
    if (records_.next() != kStrName) records_.throw_misplaced("between BGNSTR and STRNAME");
    builder_.begin_cell(part_.tables.cell_key(records_.string()), offset);
    return true;
  }

  /// Reads to the end of the cell, or else to a seam at or after `until`, and then returns false.
  bool read_elements(uint64_t until) {
    bool before_elements = part_.pieces.back().key != kNone;
    PropertiesIndex stray_properties = kNone;
    for (;;) {
      if (!read_plain_rect()) {
        records_.next();
        bool ended = false;
        while (!ended && begins_element(records_.type())) {
          before_elements = false;
          ended = read_element();
        }
        if (records_.type() == kEndStr) {
          builder_.end_cell();
          return true;
        }
        if (!ended) {
          PropertiesIndex& properties = before_elements ? builder_.cell_properties() : stray_properties;
          if (!read_property(properties) && !is_bookkeeping(records_.type())) {
            records_.throw_misplaced("between the elements of a cell");
          }
          continue;
        }
      }
      before_elements = false;
      attribute_ = kNone;
      if (records_.end_offset() >= until) break;
    }
    builder_.end_cell();
    part_.end = records_.end_offset();
    return false;
  }

  /// Most of a large file is rectangles that are spelled in the same 64 bytes. This takes one in a single step.
  bool read_plain_rect() {
    constexpr uint32_t kLength = 64;
    const Bytes bytes = stream_.buffered();
    if (bytes.size() < kLength) return false;
    const auto has = [&](size_t at, std::string_view expected) {
      return std::memcmp(&bytes[at], expected.data(), expected.size()) == 0;
    };
    if (!has(0, "\0\4\x08\0\0\6\x0d\2"sv) || !has(10, "\0\6\x0e\2"sv) || !has(16, "\0\x2c\x10\3"sv) ||
        !has(60, "\0\4\x11\0"sv) || std::memcmp(&bytes[20], &bytes[52], sizeof(Point)) != 0) {
      return false;
    }
    const std::optional<Rect> rect =
        as_rect(gds_point_at(&bytes[20]), gds_point_at(&bytes[28]), gds_point_at(&bytes[36]), gds_point_at(&bytes[44]));
    if (!rect) return false;
    records_.skip_buffered(kLength);
    using boost::endian::load_big_u16;
    builder_.add_plain_rect(builder_.layer(load_big_u16(&bytes[8]), load_big_u16(&bytes[14])), *rect);
    return true;
  }

  bool read_property(PropertiesIndex& set) {
    if (records_.type() == kPropAttr) {
      if (const uint16_t number = records_.uint16();
          number != last_attribute_.first || last_attribute_.second == kNone) {
        last_attribute_ = {number, part_.tables.string(std::to_string(number))};
      }
      attribute_ = last_attribute_.second;
    } else if (records_.type() == kPropValue) {
      if (attribute_ == kNone) attribute_ = part_.tables.string("0");
      set = part_.tables.link({attribute_, part_.tables.string(records_.string()), set});
    } else {
      return false;
    }
    return true;
  }

  /// Reads the element that the current record begins. Returns false if it has no ENDEL, in which case the current
  /// record is the one that follows it.
  bool read_element() {
    const uint64_t offset = records_.offset();
    Element element{records_.type()};
    points_.clear();
    text_.clear();
    while (records_.next() != kEndEl) {
      if (read_field(element)) continue;
      if (!begins_element(records_.type()) && records_.type() != kEndStr) {
        records_.throw_misplaced("in a " + name_of(element.kind) + " element");
      }
      builder_.note(Oddity::kMissingEndel);
      break;
    }
    faulty_element_ = offset;
    add(element);
    faulty_element_.reset();
    return records_.type() == kEndEl;
  }

  bool read_field(Element& element) {
    switch (records_.type()) {
      case kLayer:
        element.layer = records_.uint16();
        break;
      case kDatatype:
      case kTextType:
      case kBoxType:
      case kNodeType:
        element.datatype = records_.uint16();
        break;
      case kXy:  // A polygon that is too large for one record continues in the next.
        records_.append_points(points_);
        input_.budget.check_vertices(std::max<size_t>(points_.size(), 1) - 1);
        element.has_points = true;
        break;
      case kPathType:
        element.path_type = records_.uint16();
        break;
      case kWidth:
        element.width_dbu = records_.int32();
        break;
      case kBgnExtn:
        element.first_extension_dbu = records_.int32();
        break;
      case kEndExtn:
        element.last_extension_dbu = records_.int32();
        break;
      case kSname:
        element.cell = part_.tables.cell_key(records_.string());
        break;
      case kStrans:
        element.flags = records_.uint16();
        break;
      case kMag:
        element.transform.magnification = records_.real();
        break;
      case kAngle:
        element.transform.angle_deg = records_.real();
        break;
      case kColRow:
        element.columns_rows = {records_.uint16(0), records_.uint16(1)};
        break;
      case kString:
        text_ = records_.string();
        break;
      case kPlex:
        builder_.note(Oddity::kPlex);
        break;
      case kElFlags:
      case kElKey:
      case kPresentation:
        break;
      default:
        return read_property(element.properties);
    }
    return true;
  }

  static void require(bool present, const Element& element, GdsRecord record) {
    if (!present) throw InputError(fmt::format("{} element has no {} record", name_of(element.kind), name_of(record)));
  }

  void require_points(const Element& element, size_t count) const {
    if (points_.size() >= count) return;
    throw InputError(
        fmt::format("{} element has {} points, but needs {}", name_of(element.kind), points_.size(), count));
  }

  void add(const Element& element) {
    if (element.kind == kNode) {
      builder_.note(Oddity::kNode);
      return;
    }
    require(element.has_points, element, kXy);
    if (element.kind == kSref || element.kind == kAref) {
      add_placement(element);
      return;
    }
    require(element.layer.has_value(), element, kLayer);
    const LayerIndex layer = builder_.layer(element.layer.value_or(0), element.datatype);
    if (element.kind == kText) {
      require_points(element, 1);
      builder_.add_text({layer, points_[0], text_, kNone, element.properties});
    } else if (element.kind == kPath) {
      add_path(element, layer);
    } else if (element.kind == kBox && !points_.empty()) {
      const auto [left, right] = std::ranges::minmax(points_, {}, &Point::x);
      const auto [bottom, top] = std::ranges::minmax(points_, {}, &Point::y);
      builder_.add_shape({.layer = layer, .kind = ShapeKind::kRect, .properties = element.properties},
                         std::array{Point{left.x, bottom.y}, Point{right.x, top.y}});
    } else {
      builder_.add_shape({.layer = layer, .kind = ShapeKind::kPolygon, .properties = element.properties}, points_);
    }
  }

  void add_path(const Element& element, LayerIndex layer) {
    if (element.width_dbu < 0) builder_.note(Oddity::kNegativeWidth);
    Shape path{.layer = layer, .kind = ShapeKind::kFlushPath, .properties = element.properties};
    path.width_dbu = std::abs(int64_t{element.width_dbu});
    if (element.path_type == 1) {
      path.kind = ShapeKind::kRoundPath;
    } else if (element.path_type == 2) {
      path.kind = ShapeKind::kSquarePath;
    } else if (element.path_type != 0 && element.path_type != 4) {
      builder_.note(Oddity::kUnknownPathType);
    }
    // Extensions belong to type 4, but KLayout honours them on flush and square paths too.
    if (path.kind != ShapeKind::kRoundPath && (element.first_extension_dbu || element.last_extension_dbu)) {
      const auto usual = static_cast<int32_t>(path.kind == ShapeKind::kSquarePath ? path.width_dbu / 2 : 0);
      points_.push_back({element.first_extension_dbu.value_or(usual), element.last_extension_dbu.value_or(usual)});
      path.kind = ShapeKind::kExtendedPath;
    }
    builder_.add_shape(path, points_);
  }

  void add_placement(const Element& element) {
    constexpr uint16_t kMirrored = 0x8000;
    constexpr uint16_t kAbsolute = 0x0006;
    require(element.cell != kNone, element, kSname);
    require_points(element, element.kind == kAref ? 3 : 1);
    if ((element.flags & kAbsolute) != 0) builder_.note(Oddity::kAbsoluteTransform);
    Transform transform = element.transform;
    transform.mirrored = (element.flags & kMirrored) != 0;
    builder_.add_placement({element.cell, points_[0], part_.tables.transform(transform),
                            element.kind == kAref ? lattice_of(element) : kNone, element.properties});
  }

  /// The second and third points lie one step past the last column and row, already in the parent's space.
  RepetitionIndex lattice_of(const Element& element) {
    require(element.columns_rows.has_value(), element, kColRow);
    const auto [columns, rows] = element.columns_rows.value_or(std::array<uint16_t, 2>{});
    if (columns == 0 || rows == 0) builder_.note(Oddity::kEmptyArray);
    Repetition lattice{std::max<uint32_t>(columns, 1), std::max<uint32_t>(rows, 1)};
    const auto step = [&](Point end, uint32_t count) {
      return Step{(static_cast<double>(end.x) - points_[0].x) / count,
                  (static_cast<double>(end.y) - points_[0].y) / count};
    };
    lattice.column_step = step(points_[1], lattice.columns);
    lattice.row_step = step(points_[2], lattice.rows);
    return builder_.repetition(std::move(lattice));
  }

  Input& input_;
  Part& part_;
  ContentSource source_;
  ByteStream stream_{source_};
  GdsRecordStream records_{stream_, part_.begin};
  PartBuilder builder_{part_};

  std::vector<Point> points_;
  std::string text_;
  StringIndex attribute_ = kNone;  ///< From the element's latest PROPATTR.
  std::pair<uint16_t, StringIndex> last_attribute_{0, kNone};
  std::optional<uint64_t> faulty_element_;  ///< Set while a fault would lie in a whole element, not in one record.
};

}  // namespace

Layout read_gds(Input& input, uint64_t part_bytes) {
  const auto parse = [&](Part& part, uint64_t until) { GdsParser(input, part).run(until); };
  return read_in_parts(input, {FileFormat::kGds, part_bytes != 0 ? part_bytes : kPartBytes, guess_seam, parse});
}

}  // namespace diecast
