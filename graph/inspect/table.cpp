#include "graph/inspect/table.hpp"

#include <algorithm>

#include "compute/join.hpp"
#include "compute/message.hpp"
#include "compute/printable.hpp"

namespace weft {
namespace {

// A longer cell pushes along the rest of its own row only.
constexpr std::size_t kMaxWidth = 64;

// UTF-8 continuation bytes take no column.
std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string layout_name(const TensorInfo& info) {
  if (info.same_layout(info.row_major())) return "";
  if (info.same_layout(info.channels_last())) return " channels last";
  return message(" strides {}", info.strides);
}

}  // namespace

std::string format_table(std::vector<std::vector<std::string>> rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (std::vector<std::string>& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths[column] = std::max(widths[column], std::min(width_of(row[column]), kMaxWidth));
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += row[column];
      text.append(widths[column] + 2 - std::min(width_of(row[column]), widths[column]), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string format_bytes(std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (bytes >= 1 << 20) return message("{:.1f} MiB", size / (1 << 20));
  return bytes >= 1 << 10 ? message("{:.1f} KiB", size / (1 << 10)) : message("{} B", bytes);
}

std::string format_outputs(const PlanStep& step) {
  std::vector<std::string> outputs;
  outputs.reserve(step.outputs.size());
  for (const TensorInfo& info : step.outputs)
    outputs.push_back(to_string(info) + layout_name(info));
  return join(outputs, "; ");
}

}  // namespace weft
