#include "layout/demo/gds_writer.h"

#include <fmt/format.h>

#include <array>
#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <system_error>
#include <utility>

#include "layout/error.h"
#include "layout/io/side_files.h"
#include "layout/outline.h"
#include "layout/text.h"

namespace diecast {
namespace {

constexpr std::string_view kOurLibrary = "diecast";

/// The record type, then the type of its data.
enum class Record : uint16_t {
  kHeader = 0x0002,
  kBeginLibrary = 0x0102,
  kLibraryName = 0x0206,
  kUnits = 0x0305,
  kEndLibrary = 0x0400,
  kBeginCell = 0x0502,
  kCellName = 0x0606,
  kEndCell = 0x0700,
  kBoundary = 0x0800,
  kPath = 0x0900,
  kPlacement = 0x0a00,
  kArray = 0x0b00,
  kText = 0x0c00,
  kLayer = 0x0d02,
  kDatatype = 0x0e02,
  kWidth = 0x0f03,
  kPoints = 0x1003,
  kEndElement = 0x1100,
  kChildName = 0x1206,
  kColumnsRows = 0x1302,
  kTextType = 0x1602,
  kString = 0x1906,
  kTransform = 0x1a01,
  kMagnification = 0x1b05,
  kAngle = 0x1c05,
  kPathType = 0x2102,
  kBeginExtension = 0x3003,
  kEndExtension = 0x3103,
};

constexpr size_t kMaxRecordData = 65530;
constexpr uint32_t kMaxArraySide = 32767;

/// Sign, a power of 16 in excess 64, and a 56-bit fraction.
uint64_t real8(double value) {
  if (value == 0) return 0;
  int power_of_2 = 0;
  const double fraction = std::frexp(std::abs(value), &power_of_2);
  const int power_of_16 = (power_of_2 + 3) >> 2;
  const auto digits = static_cast<uint64_t>(std::ldexp(fraction, 56 + power_of_2 - 4 * power_of_16));
  return static_cast<uint64_t>((value < 0 ? 128 : 0) + 64 + power_of_16) << 56U | digits;
}

Point moved(Point point, Step by) {
  const auto x = static_cast<int64_t>(point.x + by.x);
  const auto y = static_cast<int64_t>(point.y + by.y);
  if (!std::in_range<int32_t>(x) || !std::in_range<int32_t>(y))
    throw InputError("a coordinate needs more than 32 bits");
  return {static_cast<int32_t>(x), static_cast<int32_t>(y)};
}

template <class Visit>
void for_each_copy(const Cell& cell, RepetitionIndex index, Visit visit) {
  if (index == kNone) return visit(Step{});
  const Repetition& repetition = cell.repetitions[index];
  for (uint64_t copy = 0; copy < repetition.count(); ++copy) visit(repetition.displacement(copy));
}

class GdsWriter {
public:
  GdsWriter(const Layout& layout, std::ofstream& file) : layout_(&layout), file_(&file) {}

  void write() {
    numbers<uint16_t>(Record::kHeader, {600});
    dates(Record::kBeginLibrary);
    string(Record::kLibraryName, kOurLibrary);
    numbers(Record::kUnits, {real8(layout_->dbu_um), real8(layout_->dbu_um / 1e6)});
    for (const Cell& cell : layout_->cells) {
      if (!cell.placeholder) write_cell(cell);
    }
    begin(Record::kEndLibrary);
    flush();
  }

private:
  void write_cell(const Cell& cell) {
    dates(Record::kBeginCell);
    string(Record::kCellName, cell.name);
    for (const LayerRects& layer : cell.rects) {
      for (const auto& [x0, y0, x1, y1] : layer.rects) {
        begin_on_layer(Record::kBoundary, layer.layer);
        numbers(Record::kPoints, {x0, y0, x1, y0, x1, y1, x0, y1, x0, y0});
        begin(Record::kEndElement);
      }
    }
    for (const Shape& shape : cell.shapes) write_shape(cell, shape);
    for (const Placement& placement : cell.placements) write_placement(cell, placement);
    for (const Text& text : cell.texts) {
      for_each_copy(cell, text.repetition, [&](Step by) {
        begin_on_layer(Record::kText, text.layer);
        points({&text.position, 1}, by);
        string(Record::kString, text.text);
        begin(Record::kEndElement);
      });
    }
    begin(Record::kEndCell);
  }

  void write_shape(const Cell& cell, const Shape& shape) {
    std::span<const Point> line = cell.points_of(shape);
    std::optional<uint16_t> path_type;
    switch (shape.kind) {
      case ShapeKind::kFlushPath:
        path_type = 0;
        break;
      case ShapeKind::kRoundPath:
        path_type = 1;
        break;
      case ShapeKind::kSquarePath:
        path_type = 2;
        break;
      case ShapeKind::kExtendedPath:
        path_type = 4;
        line = line.first(line.size() - 1);
        break;
      default:
        outline_of(cell, shape, outline_);
        if (outline_.empty()) return;
        outline_.push_back(outline_.front());
        line = outline_;
    }
    for_each_copy(cell, shape.repetition, [&](Step by) {
      begin_on_layer(path_type ? Record::kPath : Record::kBoundary, shape.layer);
      if (path_type) {
        numbers(Record::kPathType, {*path_type});
        numbers(Record::kWidth, {shape.width_dbu});
      }
      if (shape.kind == ShapeKind::kExtendedPath) {
        numbers(Record::kBeginExtension, {cell.points_of(shape).back().x});
        numbers(Record::kEndExtension, {cell.points_of(shape).back().y});
      }
      points(line, by);
      begin(Record::kEndElement);
    });
  }

  void write_placement(const Cell& cell, const Placement& placement) {
    if (placement.repetition != kNone && write_array(placement, cell.repetitions[placement.repetition])) return;
    for_each_copy(cell, placement.repetition, [&](Step by) {
      begin_placement(Record::kPlacement, placement);
      points({&placement.origin, 1}, by);
      begin(Record::kEndElement);
    });
  }

  /// Returns false, with nothing written, unless one AREF can hold the repetition.
  bool write_array(const Placement& placement, const Repetition& array) {
    if (!array.offsets.empty() || std::max(array.columns, array.rows) > kMaxArraySide) return false;
    const Step across{array.column_step.x * array.columns, array.column_step.y * array.columns};
    const Step up{array.row_step.x * array.rows, array.row_step.y * array.rows};
    for (const double length : {across.x, across.y, up.x, up.y}) {
      if (length != std::round(length)) return false;
    }
    begin_placement(Record::kArray, placement);
    numbers(Record::kColumnsRows, {static_cast<uint16_t>(array.columns), static_cast<uint16_t>(array.rows)});
    points(std::array{placement.origin, moved(placement.origin, across), moved(placement.origin, up)}, {});
    begin(Record::kEndElement);
    return true;
  }

  void begin_placement(Record kind, const Placement& placement) {
    begin(kind);
    string(Record::kChildName, layout_->cells[placement.cell].name);
    const Transform& transform = layout_->transforms[placement.transform];
    if (transform == Transform{}) return;
    numbers(Record::kTransform, {static_cast<uint16_t>(transform.mirrored ? 0x8000 : 0)});
    if (transform.magnification != 1) numbers(Record::kMagnification, {real8(transform.magnification)});
    if (transform.angle_deg != 0) numbers(Record::kAngle, {real8(transform.angle_deg)});
  }

  void begin_on_layer(Record kind, LayerIndex index) {
    const Layer& layer = layout_->layers[index];
    if (!std::in_range<uint16_t>(layer.layer | layer.datatype)) {
      throw InputError(fmt::format("layer {}/{} needs more than 16 bits", layer.layer, layer.datatype));
    }
    begin(kind);
    numbers(Record::kLayer, {static_cast<uint16_t>(layer.layer)});
    numbers(kind == Record::kText ? Record::kTextType : Record::kDatatype, {static_cast<uint16_t>(layer.datatype)});
  }

  /// A list too long for one record goes on in the next.
  void points(std::span<const Point> list, Step by) {
    while (!list.empty()) {
      const size_t count = std::min(list.size(), kMaxRecordData / 8);
      begin(Record::kPoints, count * 8);
      for (const Point point : list.first(count)) {
        const Point position = moved(point, by);
        put(position.x);
        put(position.y);
      }
      list = list.subspan(count);
    }
  }

  void string(Record record, std::string_view text) {
    if (text.size() > kMaxRecordData) throw InputError(fmt::format("{} is too long for a record", in_quotes(text)));
    begin(record, text.size() + text.size() % 2);
    for (const char byte : text) put(byte);
    if (text.size() % 2 == 1) put('\0');
  }

  void dates(Record record) { numbers<uint16_t>(record, {2000, 1, 1, 0, 0, 0, 2000, 1, 1, 0, 0, 0}); }

  template <class Number>
  void numbers(Record record, std::initializer_list<Number> values) {
    begin(record, values.size() * sizeof(Number));
    for (const Number value : values) put(value);
  }

  /// Makes room for the whole record.
  void begin(Record record, size_t data_bytes = 0) {
    if (used_ + 4 + data_bytes > buffer_.size()) flush();
    put(static_cast<uint16_t>(4 + data_bytes));
    put(static_cast<uint16_t>(record));
  }

  template <class Number>
  void put(Number value) {
    boost::endian::endian_store<Number, sizeof(Number), boost::endian::order::big>(&buffer_[used_], value);
    used_ += sizeof(Number);
  }

  void flush() {
    file_->write(reinterpret_cast<const char*>(buffer_.data()), static_cast<std::streamsize>(std::exchange(used_, 0)));
    if (!file_->flush()) throw InputError(std::generic_category().message(errno));
  }

  const Layout* layout_;
  std::ofstream* file_;
  std::vector<unsigned char> buffer_ = std::vector<unsigned char>(size_t{1} << 20U);
  size_t used_ = 0;
  std::vector<Point> outline_;
};

}  // namespace

bool is_written_by_diecast(const std::filesystem::path& path) {
  constexpr size_t kNameAt = 38;  // After HEADER, BGNLIB and the header of LIBNAME.
  const std::string head = read_small_file(path, kNameAt + kOurLibrary.size());
  return head.size() > kNameAt && std::string_view(head).substr(kNameAt).starts_with(kOurLibrary);
}

void write_gds(const Layout& layout, const std::filesystem::path& path) {
  std::ofstream file(path, std::ios::binary);
  const bool opened = file.is_open();
  try {
    if (!opened) throw InputError(std::generic_category().message(errno));
    GdsWriter(layout, file).write();
  } catch (const InputError& error) {
    std::error_code ignored;
    if (opened && is_regular_file(symlink_status(path, ignored))) remove(path, ignored);
    throw InputError(fmt::format("{}: cannot write it: {}", displayable(path.string()), error.what()));
  }
}

}  // namespace diecast
