#include "graph/passes/integers/sources.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "compute/elements.hpp"
#include "compute/quantized/conversions.hpp"
#include "graph/passes/as_binary.hpp"
#include "graph/passes/integers/moves.hpp"
#include "graph/passes/integers/shortcuts.hpp"

namespace weft::integers {
namespace {

constexpr std::int64_t kBytes = 256;

bool is_exact(double real, const TensorInfo& codes) {
  if (codes.quantization.channels() > 1) return real == 0;
  const Quantization& steps = codes.quantization;
  const std::int32_t code = code_of(real, {codes.type, steps});
  return static_cast<float>(code - steps.zero_point()) * steps.scale() == static_cast<float>(real);
}

}  // namespace

std::optional<Codes> conversion_of(const Rewriter& rewriter, const NodeRecord& record, TypedOp op) {
  const auto* function = descriptor_of<TypedElementwise>(*record.node);
  if (function == nullptr || function->op != op) return {};
  const std::vector<Operand> inputs = rewriter.operands_of(record);
  DataType codes = inputs[0].type;
  DataType reals = function->type;
  if (op == TypedOp::QUANTIZE) std::swap(codes, reals);
  if (reals != DataType::F32 || size_of(codes) != 1) return {};
  const std::optional<Quantization> quantization = fixed_quantization(inputs);
  return quantization ? std::optional(Codes{codes, *quantization}) : std::nullopt;
}

std::optional<Arithmetic> as_arithmetic(const NodeRecord& record) {
  using enum ElementOp;
  const auto step = as_binary(*record.node);
  if (!step || (step->op != ADD && step->op != SUB && step->op != MUL)) return {};
  return Arithmetic{step->op, record.inputs[step->x], record.inputs[step->y]};
}

std::int32_t code_of(double real, const Codes& codes) {
  std::byte byte{};
  const TensorView code(&byte, {codes.type, {}, codes.quantization});
  store_real(code, {}, real);
  return std::clamp(code_at(code, {}), codes.low, codes.high);
}

MaybeId Sources::codes_behind(ValueId reals, int depth) {
  if (depth > kMaxDepth) return {};
  if (!codes_.contains(reals)) codes_.emplace(reals, find_codes(reals, depth));
  return codes_.at(reals);
}

std::optional<Table> Sources::table_behind(ValueId reals, int depth) {
  if (depth > kMaxDepth) return {};
  if (!tables_.contains(reals)) tables_.emplace(reals, find_table(reals, depth));
  return tables_.at(reals);
}

Table Sources::table_of(ValueId codes) const {
  std::array<std::uint8_t, kBytes> bytes{};
  std::iota(bytes.begin(), bytes.end(), 0);
  const Operand info = rewriter_.value(codes);
  Table table{codes, Tensor(TensorInfo{DataType::F32, {kBytes}})};
  store_reals(to_reals({bytes.data(), {info.type, {kBytes}, info.quantization}}), table.reals);
  return table;
}

void Sources::remember(ValueId codes, const Table& table, const Lookup& lookup) {
  lookups_.emplace(codes, std::pair(table, lookup));
}

std::optional<Table> Sources::over(ValueId codes, Table table) const {
  while (table.codes != codes) {
    if (!lookups_.contains(table.codes) || std::ssize(table.nodes) > kMaxDepth) return {};
    const auto& [before, lookup] = lookups_.at(table.codes);
    const Tensor later = std::exchange(table.reals, Tensor(table.reals.info));
    std::ranges::transform(lookup.table, table.reals.elements<float>().begin(),
                           [reals = later.elements<float>()](auto byte) { return reals[byte]; });
    table.codes = before.codes;
    table.nodes.insert(table.nodes.end(), before.nodes.begin(), before.nodes.end());
  }
  return table;
}

MaybeId Sources::find_codes(ValueId reals, int depth) {
  if (const Tensor* codes = codes_of(rewriter_.value(reals).constant)) {
    return size_of(codes->info.type) == 1 ? MaybeId(rewriter_.add_constant(*codes)) : std::nullopt;
  }
  const NodeRecord* record = rewriter_.producer_of(reals);
  if (record == nullptr) return {};
  if (const std::optional<Codes> codes = conversion_of(rewriter_, *record, TypedOp::DEQUANTIZE)) {
    return rewriter_.labelled(record->inputs[0], codes->quantization, *record);
  }

  const std::optional<Move> move = as_move(*record->node, rewriter_.operands_of(*record));
  if (!move) return {};
  Ids inputs = record->inputs;
  for (std::size_t i = 0; i < move->operands; ++i) {
    const MaybeId codes = codes_behind(inputs[i], depth + 1);
    if (!codes) return {};
    inputs[i] = *codes;
    if (rewriter_.value(*codes).quantization != rewriter_.value(inputs[0]).quantization) return {};
  }
  if (move->fill && !is_exact(*move->fill, rewriter_.value(inputs[0]))) return {};
  return emit(rewriter_, *record, record->node, inputs);
}

// Each node's own reference computes the table, so that it holds what the floats would be.
std::optional<Table> Sources::find_table(ValueId reals, int depth) {
  if (const MaybeId codes = codes_behind(reals, depth)) {
    if (rewriter_.value(*codes).quantization.channels() > 1) return {};
    return table_of(*codes);
  }
  const NodeRecord* record = rewriter_.producer_of(reals);
  const Elementwise* chain = record ? descriptor_of<Elementwise>(*record->node) : nullptr;
  if (chain == nullptr) return {};

  const auto is_number = [&](ValueId id) {
    return rewriter_.value(id).constant && rewriter_.value(id).count() == 1;
  };
  // Values are numbered as they are made, so the lowest can be the source of the others.
  std::optional<Table> table;
  for (const ValueId id : record->inputs) {
    if (is_number(id)) continue;
    const std::optional<Table> part = table_behind(id, depth + 1);
    if (!part) return {};
    if (!table || part->codes < table->codes)
      table = {part->codes, Tensor(part->reals.info), {record}};
  }
  if (!table || rewriter_.value(table->codes).shape != rewriter_.value(reals).shape) return {};

  std::vector<Tensor> operands;
  for (const ValueId id : record->inputs) {
    if (is_number(id)) {
      const Tensor stored = rewriter_.value(id).constant->load();
      operands.emplace_back(TensorView(stored.data, {stored.info.type, {}}), stored.storage());
      continue;
    }
    const std::optional<Table> part = over(table->codes, *table_behind(id));
    if (!part) return {};
    table->nodes.insert(table->nodes.end(), part->nodes.begin(), part->nodes.end());
    operands.push_back(part->reals);
  }
  const TensorView result = table->reals;
  reference(*chain, std::vector<TensorView>(operands.begin(), operands.end()), {&result, 1});
  std::ranges::sort(table->nodes);
  table->nodes.erase(std::ranges::unique(table->nodes).begin(), table->nodes.end());
  return table;
}

}  // namespace weft::integers
