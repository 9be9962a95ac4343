// The operators, the anchor grid and the decode step.
#include "kernels_cl/detection/engines.hpp"

#include "box_decode.cl.hpp"
#include "box_storage.cl.hpp"
#include "kernels_cl/items.hpp"
#include "kernels_cl/upload.hpp"

namespace weft::opencl {
namespace {

using detection::DecodePlan;
using detection::GridPlan;

Program box_program() {
  std::string series;
  for (const float coefficient : detection::kExpSeries) series += float_literal(coefficient) + ",";
  return with_storage_types({kBoxStorageCl, kBoxDecodeCl})
      .define("EXP_SERIES", series)
      .define("LEAST_EXPONENT", float_literal(detection::kLeastExponent))
      .define("INVERSE_LN2", float_literal(detection::kInverseLn2))
      .define("LN2_HIGH", float_literal(detection::kLn2High))
      .define("LN2_LOW", float_literal(detection::kLn2Low));
}

class GridFunction final : public IFunction {
 public:
  GridFunction(const detection::Grid& grid, const Device& device)
      : plan_(grid.plan), kernel_(device, box_program(), "anchor_grid") {
    if (grid.cells.empty()) return;
    cells_ = upload(grid.cells, device);
  }

  void run(const Invocation& call) override {
    const std::int64_t count = std::int64_t{plan_.rows} * plan_.columns * plan_.per_cell;
    kernel_.launch(call, item_each(kernel_, count),
                   cells_.bytes() > 0 ? cells_.buffer() : call.inputs[0], call.outputs[0], plan_);
  }

 private:
  GridPlan plan_;
  Kernel kernel_;
  Memory cells_;
};

class DecodeFunction final : public IFunction {
 public:
  DecodeFunction(const DecodePlan& plan, const Device& device)
      : plan_(plan), kernel_(device, box_program(), "decode_boxes") {}

  void run(const Invocation& call) override {
    const std::int64_t count = std::int64_t{plan_.images} * plan_.rows * plan_.classes;
    kernel_.launch(call, item_each(kernel_, count), call.inputs[0], call.inputs[1], call.outputs[0],
                   plan_);
  }

 private:
  DecodePlan plan_;
  Kernel kernel_;
};

}  // namespace

Program with_storage_types(Program program) {
  const auto number = [](DataType type) { return static_cast<std::int64_t>(type); };
  return program.define("TYPE_F32", number(DataType::F32))
      .define("TYPE_F16", number(DataType::F16))
      .define("TYPE_U16", number(DataType::U16))
      .define("TYPE_I16", number(DataType::I16))
      .define("TYPE_U8", number(DataType::U8));
}

std::unique_ptr<IFunction> DetectionEngines::operator()(const detection::Grid& grid) const {
  return std::make_unique<GridFunction>(grid, *device);
}

std::unique_ptr<IFunction> DetectionEngines::operator()(const DecodePlan& plan) const {
  return std::make_unique<DecodeFunction>(plan, *device);
}

WEFT_SELECT_EACH_DETECTION_OPERATOR(DetectionEngines{&device})

}  // namespace weft::opencl
