// The layers that change how many rows or items a tensor has.
#include <algorithm>

#include <weft/layer.hpp>
#include <weft/nodes/copy.hpp>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "graph/batch_border.hpp"
#include "graph/graph_state.hpp"

namespace weft {
namespace {

using Values = std::vector<Value>;

std::int64_t items_in(std::span<const Value> batches) {
  std::int64_t items = 1;
  for (const Value& batch : batches) {
    const Shape shape = batch.shape();
    require(!shape.empty(), "for_each_item: a batch is a scalar; expected [N, ...]");
    require(items == 1 || shape[0] == 1 || shape[0] == items,
            "for_each_item: a batch has shape {}; expected {} items or 1", shape, items);
    if (shape[0] != 1) items = shape[0];
  }
  return items;
}

Value across_border(const Values& operands, const Value& x, const BatchBorder& border) {
  GraphState* graph = GraphState::of_any(operands);
  require(graph != nullptr, "for_each_item: every batch is a constant; expected one from a graph");
  return graph->add(border.clone(), {x}).front();
}

Values take_one_item(Values batches) {
  const std::int64_t items = items_in(batches);
  for (Value& batch : batches) {
    if (batch.shape()[0] != 1) batch = across_border(batches, batch, {items, true});
  }
  return batches;
}

// The result for one item follows the batches, which are there for their shapes.
Values join_items(const Values& in) {
  const std::int64_t items = items_in(std::span(in).first(in.size() - 1));
  return {items == 1 ? in.back() : across_border(in, in.back(), {items, false})};
}

}  // namespace

Value first_rows(const Value& x, const Value& count) {
  require(x.info().rank() > 0, "first_rows: the input is a scalar; expected an axis of rows");
  require(count.info().type == DataType::I32 && count.info().count() == 1,
          "first_rows: the count is {}; expected one i32", count.info());
  const auto build = [](const Values& in) -> Values {
    const auto rows = static_cast<std::int64_t>(load_number(in[1].constant()->data, DataType::I32));
    return {slice(in[0], {.stop = {std::max<std::int64_t>(rows, 0)}})};
  };
  Layer layer{.build = build, .reads_values = {1}};
  if (!is_known_in_advance(count)) layer.examples = {x.info()};
  return add_layer(layer, {x, count}).front();
}

Values for_each_item(const std::function<Values(const Values&)>& network, const Values& batches) {
  if (batches.empty()) return network({});
  Values results = network(add_layer({take_one_item}, batches));
  for (Value& result : results) {
    Values inputs = batches;
    inputs.push_back(result);
    if (result) result = add_layer({join_items}, inputs).front();
  }
  return results;
}

}  // namespace weft
