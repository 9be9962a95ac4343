#include "graph/passes/fold_scales.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <weft/operators/matmul.hpp>

#include "compute/dense/epilogue.hpp"
#include "compute/elements.hpp"
#include "graph/builtin_node.hpp"
#include "graph/fused_names.hpp"
#include "graph/passes/as_binary.hpp"
#include "graph/passes/fuse.hpp"
#include "graph/passes/scaled_constant.hpp"
#include "graph/passes/tap.hpp"

namespace weft {
namespace {

Tensor scalar(float number) { return {Shape{}, std::vector{number}}; }

// A product's result, or a view of it, as if that were row-major.
struct Window {
  NodeRecord* product;
  NodeRecord* giver;  // The product, or the last view.
  TensorInfo layout;
  std::int64_t offset = 0;
};

// A use of a window by anything but a view.
struct Reading {
  Window window;
  NodeRecord* scale = nullptr;  // The reader, if it is the only one and multiplies by `numbers`.
  Tensor numbers = scalar(1);
};

struct Readers {
  std::vector<NodeRecord*> views;
  std::vector<Reading> readings;
};

// One factor for each column, on which all the readers of that column must agree.
class ColumnFactors {
 public:
  ColumnFactors(std::int64_t columns, Precision precision)
      : limit_(precision == Precision::F16 ? 0x1p6 : 0x1p32),
        factors_(columns, 1),
        is_read_(columns) {}

  // For a reader that multiplies the window by `numbers`. False if no such factors do for it.
  bool add(const Window& window, const Tensor& numbers) {
    if (window.layout.count() == 0) return true;
    const std::int64_t columns = std::ssize(factors_);
    const TensorView by_index = broadcast_to(numbers, window.layout.shape);
    const Strides& strides = window.layout.strides;
    Shape row = window.layout.shape;
    for (int axis = 0; axis < row.rank(); ++axis) {
      if (row[axis] == 1 || strides[axis] % columns != 0) continue;
      if (by_index.info.strides[axis] != 0) return false;
      row[axis] = 1;
    }
    if (row.product() > columns) return false;
    bool agrees = true;
    double largest = 0;
    for_each_index(row, [&](const Dims& index) {
      std::int64_t at = window.offset;
      for (int axis = 0; axis < row.rank(); ++axis) at += index[axis] * strides[axis];
      const std::int64_t column = at % columns;
      const double factor = real_at(by_index, index);
      agrees = agrees && std::isfinite(factor) && (!is_read_[column] || factors_[column] == factor);
      factors_[column] = factor;
      is_read_[column] = true;
      largest = std::max(largest, std::abs(factor));
    });
    return agrees && largest <= limit_ && largest >= 1 / limit_;
  }

  const std::vector<double>& values() const { return factors_; }

 private:
  // Of a reader's largest factor, so that weights of any usual size stay in the range of their
  // type.
  double limit_;
  std::vector<double> factors_;
  std::vector<bool> is_read_;
};

bool is_plain_constant(const Operand& value) {
  return value.constant && value.type == DataType::F32 && codes_of(value.constant) == nullptr;
}

// Weights that others read too would be held twice.
bool can_take_scales(const Network& network, const NodeRecord& record, std::span<const int> uses) {
  const MatMul* product = descriptor_of<MatMul>(*record.node);
  return product != nullptr && is_empty(product->epilogue) &&
         record.hints.target != TargetHint::REFERENCE && uses[record.inputs[1]] == 1 &&
         network.values[record.inputs[1]].rank() == 2 &&
         network.values[record.outputs[0]].count() > 0 &&
         std::all_of(record.inputs.begin() + 1, record.inputs.end(),
                     [&](ValueId id) { return is_plain_constant(network.values[id]); });
}

// What the node multiplies the window by, if that is constant and all that it does.
std::optional<Tensor> multiplier_of(const Network& network, const NodeRecord& reader,
                                    const Window& window) {
  if (const auto step = as_binary(*reader.node); step && step->op == ElementOp::MUL) {
    const bool comes_first = reader.inputs[0] == window.giver->outputs[0];
    const Operand& other = network.values[reader.inputs[comes_first ? 1 : 0]];
    return is_plain_constant(other) ? std::optional(other.constant->load()) : std::nullopt;
  }
  // Right after the product, a plain number is an epilogue.
  const auto* chain = descriptor_of<Elementwise>(*reader.node);
  if (chain == nullptr || chain->inputs != 1 || chain->steps.size() != 2 ||
      window.giver == window.product) {
    return {};
  }
  const Elementwise::Step& number = chain->steps[0];
  const Elementwise::Step& last = chain->steps[1];
  if (number.op != ElementOp::CONSTANT || last.op != ElementOp::MUL || last.x == last.y) return {};
  return scalar(number.alpha);
}

// Of the only reader of a window.
Reading reading_of(const Network& network, NodeRecord& reader, const Window& window) {
  const std::optional<Tensor> numbers = multiplier_of(network, reader, window);
  const bool folds = numbers && may_fuse(network, *window.giver, reader) &&
                     reader.hints.precision == window.product->hints.precision;
  return folds ? Reading{window, &reader, *numbers} : Reading{window};
}

// By product.
std::map<NodeRecord*, Readers> find_readers(Network& network) {
  const std::vector<int> uses = network.use_counts();
  std::map<NodeRecord*, Readers> found;
  std::map<ValueId, Window> windows;
  for (NodeRecord& record : network.nodes) {
    for (const ValueId id : record.inputs) {
      if (!windows.contains(id)) continue;
      const Window& window = windows.at(id);
      Readers& readers = found[window.product];
      const bool may_be_view =
          record.inputs.size() == 1 && record.hints.target == window.product->hints.target;
      if (const auto view = may_be_view ? record.node->view(window.layout) : std::nullopt) {
        const TensorInfo layout = network.values[record.outputs[0]].with_strides(view->strides);
        windows[record.outputs[0]] = {window.product, &record, layout,
                                      window.offset + view->offset};
        readers.views.push_back(&record);
      } else {
        readers.readings.push_back(uses[id] == 1 ? reading_of(network, record, window)
                                                 : Reading{window});
      }
    }
    if (can_take_scales(network, record, uses)) {
      windows[record.outputs[0]] = {&record, &record,
                                    network.values[record.outputs[0]].row_major()};
    }
  }
  for (const OutputRecord& output : network.outputs) {
    if (!windows.contains(output.value)) continue;
    const Window& window = windows.at(output.value);
    found[window.product].readings.push_back({window});
  }
  return found;
}

// Empty if there is nothing to fold.
std::vector<double> factors_for(const Network& network, const NodeRecord& product,
                                const std::vector<Reading>& readings) {
  if (std::ranges::none_of(readings, &Reading::scale)) return {};
  ColumnFactors factors(network.values[product.outputs[0]].shape[-1], product.hints.precision);
  for (const Reading& reading : readings) {
    if (!factors.add(reading.window, reading.numbers)) return {};
  }
  return factors.values();
}

// Each window stands for its multiplication from now on.
void drop_scales(NodeRecord& product, const Readers& readers) {
  product.guid = kUntapped;
  for (NodeRecord* view : readers.views) view->guid = kUntapped;
  for (const auto& [window, scale, numbers] : readers.readings) {
    if (scale == nullptr) continue;
    window.giver->outputs = scale->outputs;
    window.giver->guid = scale->guid;
    prepend_names(product.names, scale->names);
    product.names = scale->names;
    product.operators.insert(product.operators.end(), scale->operators.begin(),
                             scale->operators.end());
    scale->node = nullptr;
  }
}

}  // namespace

std::vector<SharedConstant> fold_scales(Network& network, ConstantPool& pool) {
  std::vector<SharedConstant> scaled;
  for (const auto& [product, readers] : find_readers(network)) {
    const std::vector<double> factors = factors_for(network, *product, readers.readings);
    if (factors.empty()) continue;
    const bool are_rows = descriptor_of<MatMul>(*product->node)->transpose_b;
    std::vector<double> parameters = factors;
    parameters.push_back(are_rows ? 1 : 0);
    for (ValueId& id : std::span(product->inputs).subspan(1)) {
      const SharedConstant source = network.values[id].constant;
      scaled.push_back(
          pool.share(source.get(), scaled_constant(source, factors, are_rows), parameters));
      id = network.add_value({scaled.back()});
    }
    drop_scales(*product, readers);
  }
  network.erase_absorbed_nodes();
  return scaled;
}

}  // namespace weft
