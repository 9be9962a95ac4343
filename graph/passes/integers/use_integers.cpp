// Works back from each `quantize`, asking the nodes before it for their results as codes.
#include <algorithm>
#include <cmath>

#include <weft/operators/quantized_pool.hpp>
#include <weft/operators/quantized_softmax.hpp>
#include <weft/operators/reduce.hpp>
#include <weft/operators/resize.hpp>
#include <weft/operators/softmax.hpp>

#include "compute/pool/pool.hpp"
#include "compute/quantized/codes.hpp"
#include "graph/passes/integers/moves.hpp"
#include "graph/passes/integers/passes.hpp"
#include "graph/passes/integers/products.hpp"
#include "graph/passes/integers/relabel.hpp"
#include "graph/passes/integers/shortcuts.hpp"

namespace weft::integers {
namespace {

// Bounds on reals before rounding are bounds on codes after it.
std::optional<Codes> before_clamp(const INode& node, const Codes& codes) {
  const auto* chain = descriptor_of<Elementwise>(node);
  if (chain == nullptr || chain->inputs != 1 || chain->steps.size() != 1) return {};
  const Elementwise::Step& step = chain->steps[0];
  const bool rectifies = step.op == ElementOp::RELU;
  if (!rectifies && step.op != ElementOp::CLAMP) return {};
  return Codes{codes.type, codes.quantization, code_of(rectifies ? 0 : step.alpha, codes),
               code_of(rectifies ? INFINITY : step.beta, codes)};
}

// The same reals, in codes of `type`.
Quantization as_type(DataType type, const Codes& codes) {
  const int shift = type == codes.type ? 0 : type == DataType::U8 ? 128 : -128;
  return {codes.quantization.scale(), codes.quantization.zero_point() + shift};
}

// Nothing unless the pool's one window is the whole image.
std::optional<Reduce> as_mean(const Pool& pool, const Shape& input) {
  const Window window = pool_window(pool, input);
  Reduce mean{.kind = Reduction::MEAN, .keep_dims = true};
  for (int axis = 0; axis < window.rank(); ++axis) {
    if (window.size[axis] != window.input[axis] || window.output[axis] != 1 ||
        window.before[axis] != 0 || window.dilation[axis] != 1) {
      return {};
    }
    mean.axes.push_back(axis + 2);
  }
  return mean;
}

// The form on codes of a node that mixes the elements of `x`, or null. It gives the reals that are
// wanted, but perhaps in the type of `x` and without the bounds.
std::unique_ptr<INode> mixing_form(const INode& node, const TensorInfo& x, const Codes& wanted) {
  const Quantization steps = as_type(x.type, wanted);
  const auto total = [&](Reduce reduce) {
    reduce.output_quantization = steps;
    return make_node(reduce);
  };
  if (const auto* op = descriptor_of<Reduce>(node)) {
    return op->kind == Reduction::SUM || op->kind == Reduction::MEAN ? total(*op) : nullptr;
  }
  if (const auto* op = descriptor_of<Pool>(node); op && op->kind == PoolKind::AVERAGE) {
    const std::optional<Reduce> mean = as_mean(*op, x.shape);
    return mean ? total(*mean) : make_node(QuantizedAveragePool{op->options, wanted});
  }
  if (const auto* op = descriptor_of<Softmax>(node); op && !op->log) {
    return make_node(QuantizedSoftmax{op->axis, wanted});
  }
  return is_any_of<Resize>(node) && x.quantization == steps ? node.clone() : nullptr;
}

// Serves one `quantize`.
class Encoder {
 public:
  Encoder(Rewriter& rewriter, Sources& sources, const NodeRecord& quantize)
      : rewriter_(rewriter), sources_(sources), quantize_(quantize) {}

  // An original float tensor as `wanted`.
  MaybeId encode(ValueId reals, const Codes& wanted, int depth = 0) {
    if (const SharedConstant constant = rewriter_.value(reals).constant) {
      return encode_constant(constant->load(), wanted);
    }
    if (const std::optional<Table> table = sources_.table_behind(reals)) {
      return look_up(*table, wanted);
    }
    const NodeRecord* record = rewriter_.producer_of(reals);
    if (record == nullptr || record->inputs.empty() || depth > kMaxDepth) return {};
    if (!rewriter_.has_one_reader(reals)) return {};
    if (const std::optional<Codes> bounded = before_clamp(*record->node, wanted)) {
      const MaybeId codes = encode(record->inputs[0], *bounded, depth + 1);
      if (codes) rewriter_.take_in(*codes, *record);
      return codes;
    }
    if (const auto move = as_move(*record->node, rewriter_.operands_of(*record))) {
      return encode_move(*record, *move, wanted, depth);
    }
    if (const MaybeId codes = encode_product(rewriter_, sources_, *record, wanted)) return codes;
    if (const auto arithmetic = as_arithmetic(*record)) {
      return encode_arithmetic(*record, *arithmetic, wanted);
    }
    return encode_mixing(*record, wanted);
  }

 private:
  ValueId encode_constant(const Tensor& reals, const Codes& wanted) {
    const Tensor codes(TensorInfo{wanted.type, reals.info.shape, wanted.quantization});
    std::ranges::transform(to_reals(reals), static_cast<std::uint8_t*>(codes.data),
                           [&](double real) { return code_of(real, wanted); });
    return rewriter_.add_constant(codes);
  }

  MaybeId look_up(const Table& table, const Codes& wanted) {
    Lookup lookup{{}, wanted.type, wanted.quantization};
    const Operand x = rewriter_.value(table.codes);
    bool changes = x.type != wanted.type || x.quantization != wanted.quantization;
    for (const float real : table.reals.elements<const float>()) {
      const auto byte = static_cast<std::uint8_t>(code_of(real, wanted));
      changes = changes || byte != lookup.table.size();
      lookup.table.push_back(byte);
    }
    const NodeRecord& origin = table.nodes.empty() ? quantize_ : *table.nodes.front();
    const MaybeId codes =
        changes ? emit(rewriter_, origin, make_node(lookup), {table.codes}) : table.codes;
    if (!codes) return {};
    if (changes) sources_.remember(*codes, table, lookup);
    for (const NodeRecord* node : table.nodes) rewriter_.take_in(*codes, *node);
    return codes;
  }

  MaybeId encode_move(const NodeRecord& record, const Move& move, const Codes& wanted, int depth) {
    const Codes unbounded{wanted.type, wanted.quantization};
    if (move.fill && code_of(*move.fill, wanted) != code_of(*move.fill, unbounded)) return {};
    Ids inputs = record.inputs;
    for (std::size_t i = 0; i < move.operands; ++i) {
      const MaybeId codes = encode(inputs[i], wanted, depth + 1);
      if (!codes) return {};
      inputs[i] = *codes;
    }
    return emit(rewriter_, record, record.node, inputs);
  }

  MaybeId encode_arithmetic(const NodeRecord& record, const Arithmetic& arithmetic,
                            const Codes& wanted) {
    const MaybeId x = sources_.codes_behind(arithmetic.x);
    const MaybeId y = sources_.codes_behind(arithmetic.y);
    if (!x || !y) return {};
    const double scale =
        std::max(scale_of(rewriter_.value(*x), 0), scale_of(rewriter_.value(*y), 0));
    if (scale / wanted.quantization.scale() > kMostFactor) return {};
    return emit(rewriter_, record, make_node(QuantizedArithmetic{arithmetic.op, wanted}), {*x, *y});
  }

  MaybeId encode_mixing(const NodeRecord& record, const Codes& wanted) {
    const MaybeId x = sources_.codes_behind(record.inputs[0]);
    if (!x) return {};
    std::unique_ptr<INode> node = mixing_form(*record.node, rewriter_.value(*x), wanted);
    if (!node) return {};
    const bool is_final = is_any_of<QuantizedAveragePool, QuantizedSoftmax>(*node);
    const MaybeId codes = emit(rewriter_, record, std::move(node), {*x});
    return !codes || is_final ? codes : look_up(sources_.table_of(*codes), wanted);
  }

  Rewriter& rewriter_;
  Sources& sources_;
  const NodeRecord& quantize_;
};

// A node that the graph itself applies to codes is emitted too, for the sake of the shortcuts.
MaybeId moved_codes(Rewriter& rewriter, const NodeRecord& record, const Move& move) {
  Ids inputs = record.inputs;
  for (ValueId& id : inputs) id = rewriter.successor_of(id);
  const NodeRecord* before = rewriter.emitter_of(inputs[0]);
  if (before && dynamic_cast<const Relabel*>(before->node.get()) && move.operands == 1 &&
      !move.fill) {
    inputs[0] = before->inputs[0];
  }
  const Operand x = rewriter.value(inputs[0]);
  if (size_of(x.type) != 1 || x.quantization.channels() != 1) return {};
  return emit(rewriter, record, record.node, inputs);
}

MaybeId integer_form(Rewriter& rewriter, Sources& sources, const NodeRecord& record) {
  if (const std::optional<Move> move = as_move(*record.node, rewriter.operands_of(record))) {
    return moved_codes(rewriter, record, *move);
  }
  const std::optional<Codes> wanted = conversion_of(rewriter, record, TypedOp::QUANTIZE);
  if (!wanted) return product_in_floats(rewriter, sources, record);
  if (wanted->quantization.channels() > 1) return {};
  const MaybeId codes = Encoder(rewriter, sources, record).encode(record.inputs[0], *wanted);
  if (codes) rewriter.take_in(*codes, record);
  return codes;
}

}  // namespace
}  // namespace weft::integers

std::vector<weft::SharedConstant> weft::use_integers(Network& network, const GraphContext& context,
                                                     ConstantPool& pool) {
  integers::Rewriter rewriter(network, context, pool);
  integers::Sources sources(rewriter);
  for (const NodeRecord& record : rewriter.originals()) {
    if (const integers::MaybeId result = integers::integer_form(rewriter, sources, record)) {
      rewriter.replace(record, *result);
    } else {
      rewriter.keep(record);
    }
  }
  return rewriter.finish();
}
