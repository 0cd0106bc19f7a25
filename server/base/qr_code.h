#pragma once

#include <string>
#include <vector>

namespace diecast {

/// `text` as a QR code: rows from the top, true for dark, without the quiet border.
std::vector<std::vector<bool>> qr_modules(const std::string& text);

/// `text` as a QR code for a terminal, black on white whatever the terminal's own colours.
std::string terminal_qr_code(const std::string& text);

}  // namespace diecast
