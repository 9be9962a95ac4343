#include "kernels_cl/dense/programs.hpp"

#include "code_step.cl.hpp"
#include "codes.cl.hpp"
#include "columns.cl.hpp"
#include "compute/message.hpp"
#include "depthwise.cl.hpp"
#include "dot_step.cl.hpp"
#include "epilogue.cl.hpp"
#include "float_step.cl.hpp"
#include "floats.cl.hpp"
#include "half_step.cl.hpp"
#include "kernels_cl/dense/fragments.hpp"
#include "kernels_cl/dense/weights.hpp"
#include "kernels_cl/elementwise/formula_source.hpp"
#include "kernels_cl/runtime/disk_cache.hpp"
#include "kernels_cl/runtime/extensions.hpp"
#include "lanes.cl.hpp"
#include "mma.cl.hpp"
#include "mma_finish.cl.hpp"
#include "mma_job.cl.hpp"
#include "mma_operands.cl.hpp"
#include "mma_ptx.cl.hpp"
#include "mma_stage.cl.hpp"
#include "mma_step.cl.hpp"
#include "mma_twin.cl.hpp"
#include "pack_weights.cl.hpp"
#include "product.cl.hpp"
#include "staged.cl.hpp"
#include "streamed.cl.hpp"

namespace weft::opencl::dense {
namespace {

using Sources = std::initializer_list<std::string_view>;

std::string joined(Sources sources) {
  std::string text;
  for (const std::string_view source : sources) text.append(source);
  return text;
}

// The function of lanes.cl that converts a stored vector; `direction` is "from" or "to".
std::string conversion(std::string_view direction, DataType type) {
  if (type == DataType::F32) return "";
  return message("{}_{}", direction, type == DataType::F16 ? "halves" : "bfloats");
}

std::string integers_of(std::size_t bytes) {
  return bytes > 4 ? message("uint{}", bytes / 4) : bytes == 4 ? "uint" : "ushort";
}

// What all forms share, with vectors of `lanes` columns, and then `form`.
Program product_program(const Problem& problem, int lanes, Sources form) {
  const DataType type = problem.type;
  const bool has_codes = problem.coding != nullptr;
  const std::string activation =
      formula_source(problem.activation, "activate", message("float{}", lanes));
  Program program{activation, kLanesCl, kColumnsCl, has_codes ? kCodesCl : kFloatsCl, joined(form)};
  program.define_storage("T", type)
      .define_storage("WEIGHT", packed_type(problem))
      .define("WIDTH", lanes)
      .define("WORDS", integers_of(lanes * size_of(type)))
      .define("CODES", has_codes)
      .define("SUM", has_codes ? "uint" : "float");
  if (has_codes) {
    const bool gives_codes = size_of(problem.result_type) == 1;
    return program.define("GIVES_CODES", gives_codes).define("RESULT", gives_codes ? "T" : "uint");
  }
  return program.define("RESULT", "T")
      .define("FLOAT_BIAS", problem.bias_type != type)
      .define("LOAD_LANES", message("load_{}", type))
      .define("STORE_LANES", message("store_{}", type))
      .define("WIDEN", conversion("from", type))
      .define("NARROW", conversion("to", type));
}

std::string_view step_of(const Problem& problem) {
  if (problem.step == Step::PLAIN) return problem.coding ? kCodeStepCl : kFloatStepCl;
  return problem.step == Step::HALVES ? kHalfStepCl : kDotStepCl;
}

}  // namespace

Program program_for(const Problem& problem, const Tile& tile, const DeviceInfo& device) {
  Program program = product_program(problem, tile.lanes,
                                    {step_of(problem), kProductCl, kEpilogueCl, kPackWeightsCl,
                                     tile.is_staged() ? kStagedCl : kStreamedCl});
  if (problem.step == Step::HALVES) program.define("NATIVE_HALVES", lists(device, kHalves));
  if (problem.step == Step::BYTE_DOT) {
    program.define("DOT_BY_PTX", lists(device, kNvidia))
        .define("DOT_BY_ARM", lists(device, kArmDot))
        .define("DOT_BY_KHR", lists(device, kKhronosDot));
  }
  return program.define("EPILOGUE", tile.calls_epilogue ? "__attribute__((noinline))" : "INLINE")
      .define("ON_CPU", device.is_cpu)
      .define("SLIDING", problem.sliding)
      .define("ROWS", tile.rows)
      .define("VECTORS", tile.vectors)
      .define("DEPTH", tile.depth)
      .define("ITEMS_DOWN", tile.items_down)
      .define("ITEMS_ACROSS", tile.items_across);
}

Program program_for(const Problem& problem, const MmaSchedule& schedule, const DeviceInfo& device) {
  const MmaTile& tile = schedule.tile;
  const int slice = slice_steps(problem.type);
  const std::string_view units = device.matrix_units == MatrixUnits::PTX ? kMmaPtxCl : kMmaTwinCl;
  return product_program(
             problem, slice / 4,
             {kMmaJobCl, kMmaOperandsCl, units, kMmaStageCl, kMmaStepCl, kMmaFinishCl, kMmaCl})
      .define("EPILOGUE", "INLINE")
      .define("WINDOWS", !pixel_pitch(problem.product))
      .define("RESIDUAL", problem.product.has_residual)
      .define("SPLITS", split_depth(problem, schedule) < problem.product.depth)
      .define("WHOLE_CHUNKS", has_whole_chunks(problem))
      .define("HALVES", problem.type == DataType::F16)
      .define("SPLIT_FLOATS", problem.type == DataType::F32)
      .define("OCTETS", tile.octets)
      .define("PANELS", tile.panels)
      .define("WARPS_DOWN", tile.warps_down)
      .define("WARPS_ACROSS", tile.warps_across)
      .define("WARPS_DEEP", tile.warps_deep)
      .define("DEPTH", std::int64_t{tile.slices} * slice)
      .define("STAGES", tile.stages)
      .define("PASSES", tile.passes);
}

Program program_for(const Problem& problem, const DepthwiseSchedule& schedule, bool maximum) {
  return product_program(problem, schedule.lanes, {step_of(problem), kDepthwiseCl})
      .define("EPILOGUE", "INLINE")
      .define("MAXIMUM", maximum)
      .define("RESIDUAL", problem.product.has_residual)
      .define("PIXELS", schedule.pixels)
      .define("TAPS", problem.product.window[0].taps.value)
      .define("STRIDE", problem.product.window[0].stride);
}

const std::string& source_digest() {
  static const std::string kDigest = digest(
      Program{kLanesCl,    kColumnsCl,   kFloatsCl,    kCodesCl,       kFloatStepCl,   kCodeStepCl,
              kHalfStepCl, kDotStepCl,   kProductCl,   kEpilogueCl,    kPackWeightsCl, kStagedCl,
              kStreamedCl, kDepthwiseCl, kMmaJobCl,    kMmaOperandsCl, kMmaPtxCl,      kMmaTwinCl,
              kMmaStageCl, kMmaStepCl,   kMmaFinishCl, kMmaCl}
          .text());
  return kDigest;
}

}  // namespace weft::opencl::dense
