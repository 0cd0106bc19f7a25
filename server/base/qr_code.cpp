#include "server/base/qr_code.h"

#include <array>
#include <qrcodegen/qrcodegen.hpp>

namespace diecast {
namespace {

qrcodegen::QrCode encode(const std::string& text) {
  return qrcodegen::QrCode::encodeText(text.c_str(), qrcodegen::QrCode::Ecc::LOW);
}

}  // namespace

std::vector<std::vector<bool>> qr_modules(const std::string& text) {
  const auto code = encode(text);
  std::vector<std::vector<bool>> rows(code.getSize());
  for (int y = 0; y < code.getSize(); ++y) {
    for (int x = 0; x < code.getSize(); ++x) rows[y].push_back(code.getModule(x, y));
  }
  return rows;
}

std::string terminal_qr_code(const std::string& text) {
  constexpr int kQuietModules = 4;
  constexpr std::array<const char*, 4> kHalves = {" ", "▀", "▄", "█"};
  const auto code = encode(text);
  std::string lines;
  for (int y = -kQuietModules; y < code.getSize() + kQuietModules; y += 2) {
    lines += "\x1b[38;5;16;48;5;231m";
    for (int x = -kQuietModules; x < code.getSize() + kQuietModules; ++x) {
      lines += kHalves.at((code.getModule(x, y) ? 1 : 0) + (code.getModule(x, y + 1) ? 2 : 0));
    }
    lines += "\x1b[0m\n";
  }
  return lines;
}

}  // namespace diecast
