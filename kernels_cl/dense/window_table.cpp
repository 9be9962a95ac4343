#include "kernels_cl/dense/window_table.hpp"

#include <algorithm>
#include <bit>

#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/fragments.hpp"
#include "kernels_cl/dense/weights.hpp"

namespace weft::opencl::dense {
namespace {

std::uint32_t bits_of(double value) {
  return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

// A constant's elements as they are stored, in row-major order.
std::vector<double> stored_values(const Operand& operand) {
  const Tensor values = operand.constant->load();
  TensorView view = values;
  view.info.quantization = {};
  return to_reals(view);
}

// Floats have a line for each tap. Codes have one for each column of each four lines of the filter;
// see `column_of` in mma_window_codes.cl. Quads start anew after each `in_group` columns.
std::vector<TableLine> tap_lines(const Member& depthwise, std::int64_t in_group) {
  const Operand& filters = depthwise.signature.inputs[1];
  const std::int64_t taps = filters.shape[2];
  const std::vector<double> weights = stored_values(filters);
  std::vector lines((depthwise.coding ? ceil_div(taps, 4) : taps) * taps,
                    TableLine(filters.shape[0]));
  for (std::int64_t i = 0; i < std::ssize(weights); ++i) {
    const std::int64_t column = i / (taps * taps);
    const std::int64_t down = i / taps % taps;
    if (!depthwise.coding) {
      lines[down * taps + i % taps][column] = bits_of(weights[i]);
      continue;
    }
    const auto centred = static_cast<std::uint8_t>(static_cast<int>(weights[i]) ^
                                                   depthwise.coding->rules.weight_flip ^ kSignFlip);
    const bool is_alone = down % 4 == 0 && down + 1 == taps;
    const std::int64_t byte = (is_alone ? column % in_group : down) % 4;
    lines[down / 4 * taps + i % taps][column] |= std::uint32_t{centred} << 8 * byte;
  }
  return lines;
}

}  // namespace

std::vector<TableLine> epilogue_lines(const Member& member) {
  const std::vector<Operand>& inputs = member.signature.inputs;
  const std::int64_t columns = inputs[1].shape[0];
  const std::vector<double> bias =
      inputs.size() > 2 ? stored_values(inputs[2]) : std::vector<double>(columns);
  std::vector lines(member.coding ? 2 : 1, TableLine(columns));
  if (!member.coding) {
    std::ranges::transform(bias, lines[0].begin(), bits_of);
    return lines;
  }
  const std::vector<std::uint32_t> sums =
      column_sums(plain_problem(member).value(), *inputs[1].constant);
  for (std::int64_t i = 0; i < columns; ++i) {
    lines[0][i] = static_cast<std::int32_t>(bias[i]) - member.coding->rules.x_zero_point * sums[i];
    lines[1][i] = bits_of(for_column(member.coding->factors, i));
  }
  return lines;
}

std::vector<std::uint32_t> window_table(const Member& first, const std::optional<Member>& depthwise,
                                        const MmaTile& tile) {
  std::vector<TableLine> lines = epilogue_lines(first);
  const std::int64_t in_group = std::ssize(lines[0]) / first.conv.groups;
  if (depthwise) {
    for (const auto& more : {epilogue_lines(*depthwise), tap_lines(*depthwise, in_group)})
      lines.insert(lines.end(), more.begin(), more.end());
  }
  const std::int64_t padded = round_up(in_group, tile.width());
  std::vector<std::uint32_t> table(first.conv.groups * padded * lines.size());
  for (std::int64_t i = 0; i < std::ssize(lines[0]); ++i) {
    const std::int64_t column = i / in_group * padded + i % in_group;
    const std::int64_t first_line = column / kPanelColumns * std::ssize(lines);
    for (std::int64_t line = 0; line < std::ssize(lines); ++line)
      table[(first_line + line) * kPanelColumns + column % kPanelColumns] = lines[line][i];
  }
  return table;
}

}  // namespace weft::opencl::dense
