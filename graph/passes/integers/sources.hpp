// Which float tensors follow from codes exactly.
#pragma once

#include <weft/operators/quantized.hpp>
#include <weft/operators/typed.hpp>

#include "graph/passes/integers/rewriter.hpp"

namespace weft::integers {

// How far a search goes back from where it began, in nodes. It bounds the recursion.
inline constexpr int kMaxDepth = 48;

// What a `QUANTIZE` or a `DEQUANTIZE` converts to or from, if that is between float32 and bytes by
// constant scales.
std::optional<Codes> conversion_of(const Rewriter& rewriter, const NodeRecord& record, TypedOp op);

// A node that is x + y, x - y or x y of two tensors, and nothing more.
struct Arithmetic {
  ElementOp op;
  ValueId x;
  ValueId y;
};
std::optional<Arithmetic> as_arithmetic(const NodeRecord& record);

// The code that `real` gets.
std::int32_t code_of(double real, const Codes& codes);

// A float tensor whose every element is a function of the code in the same place.
struct Table {
  ValueId codes;
  Tensor reals;                               // For each of the 256 bytes.
  std::vector<const NodeRecord*> nodes = {};  // Those that compute it, in order.
};

// Answers for original float tensors, and emits the nodes that this takes.
class Sources {
 public:
  explicit Sources(Rewriter& rewriter) : rewriter_(rewriter) {}

  // The bytes that the tensor is a `dequantize` of, with their `Quantization`.
  MaybeId codes_behind(ValueId reals, int depth = 0);
  std::optional<Table> table_behind(ValueId reals, int depth = 0);

  // Of codes with one scale: what they stand for.
  Table table_of(ValueId codes) const;

  // Notes that `codes` are `lookup` of those of `table`, so that later tables can see through.
  void remember(ValueId codes, const Table& table, const Lookup& lookup);

 private:
  // The same reals as a function of `codes`; nothing if its own do not follow from those.
  std::optional<Table> over(ValueId codes, Table table) const;
  MaybeId find_codes(ValueId reals, int depth);
  std::optional<Table> find_table(ValueId reals, int depth);

  Rewriter& rewriter_;
  std::map<ValueId, MaybeId> codes_;
  std::map<ValueId, std::optional<Table>> tables_;
  std::map<ValueId, std::pair<Table, Lookup>> lookups_;
};

}  // namespace weft::integers
