#include "kernels_cl/dense/coding.hpp"

#include <bit>
#include <cstring>

#include "compute/arithmetic.hpp"
#include "kernels_cl/upload.hpp"

namespace weft::opencl::dense {
namespace {

struct Table {
  std::array<std::uint8_t, 64> padding;
  std::array<std::uint8_t, 256> lookup;
};

enum Line : std::uint8_t { FACTORS, OFFSETS, WEIGHT_ZERO_POINTS, LINES };

constexpr std::int64_t kWidestVector = 16;

Table table_of(const Coding& coding) {
  Table table{{}, coding.lookup};
  table.padding.fill(coding.rules.x_zero_point);
  return table;
}

}  // namespace

DeviceCoding::DeviceCoding(const Problem& problem, const Device& device,
                           std::span<const std::uint32_t> column_sums) {
  if (!problem.coding) return;
  const Coding& coding = *problem.coding;
  const std::int64_t columns = problem.product.columns;
  const std::int64_t pitch = round_up(columns, kWidestVector);
  rules_ = coding.rules;
  rules_.pitch = pitch;

  const Table table = table_of(coding);
  constexpr std::int64_t kTableWords = sizeof table / 4;
  std::vector<std::uint32_t> words(kTableWords + problem.weight_matrices() * LINES * pitch);
  std::memcpy(words.data(), &table, sizeof table);

  // A byte dot makes unsigned codes signed.
  const bool flips = problem.step == Step::BYTE_DOT && problem.type == DataType::U8;
  const std::uint32_t zero_point = rules_.x_zero_point - (flips ? kSignFlip : 0);
  for (std::int64_t column = 0; column < problem.weight_matrices() * columns; ++column) {
    std::uint32_t* at = &words[kTableWords + column / columns * LINES * pitch + column % columns];
    at[FACTORS * pitch] = std::bit_cast<std::uint32_t>(for_column(coding.factors, column));
    at[OFFSETS * pitch] = column_sums.empty() ? 0 : -zero_point * column_sums[column];
    at[WEIGHT_ZERO_POINTS * pitch] = for_column(coding.weight_zero_points, column);
  }
  table_ = upload(words, device);
}

ChainCoding::ChainCoding(std::initializer_list<const Coding*> links, const Device& device) {
  std::vector<Table> tables;
  for (const Coding* coding : links) {
    if (coding == nullptr) break;
    rules_.at(tables.size()) = coding->rules;
    tables.push_back(table_of(*coding));
  }
  if (!tables.empty()) tables_ = upload(tables, device);
}

}  // namespace weft::opencl::dense
