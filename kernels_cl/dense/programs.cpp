#include "kernels_cl/dense/programs.hpp"

#include "code_step.cl.hpp"
#include "codes.cl.hpp"
#include "columns.cl.hpp"
#include "compute/message.hpp"
#include "depthwise.cl.hpp"
#include "dot_step.cl.hpp"
#include "epilogue.cl.hpp"
#include "excite.cl.hpp"
#include "float_step.cl.hpp"
#include "floats.cl.hpp"
#include "half_step.cl.hpp"
#include "kernels_cl/dense/fragments.hpp"
#include "kernels_cl/dense/weights.hpp"
#include "kernels_cl/elementwise/formula_source.hpp"
#include "kernels_cl/runtime/disk_cache.hpp"
#include "kernels_cl/runtime/extensions.hpp"
#include "kernels_cl/runtime/specific_ptx.hpp"
#include "lanes.cl.hpp"
#include "largest.cl.hpp"
#include "mma.cl.hpp"
#include "mma_block.cl.hpp"
#include "mma_direct.cl.hpp"
#include "mma_finish.cl.hpp"
#include "mma_floats.cl.hpp"
#include "mma_job.cl.hpp"
#include "mma_operands.cl.hpp"
#include "mma_owned.cl.hpp"
#include "mma_patches.cl.hpp"
#include "mma_ptx.cl.hpp"
#include "mma_quads.cl.hpp"
#include "mma_reduce.cl.hpp"
#include "mma_shares.cl.hpp"
#include "mma_stage.cl.hpp"
#include "mma_step.cl.hpp"
#include "mma_strip_reduce.cl.hpp"
#include "mma_strip_stage.cl.hpp"
#include "mma_strips.cl.hpp"
#include "mma_twin.cl.hpp"
#include "mma_warpgroup_ptx.cl.hpp"
#include "mma_window.cl.hpp"
#include "mma_window_codes.cl.hpp"
#include "mma_window_floats.cl.hpp"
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
  if (!is_float(type)) {
    return direction == "from" ? "WIDE(convert_float)" : "PASTE(WIDE(PASTE(convert_, T)), _sat)";
  }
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

// What the kernels for matrix units share, and then `kernel`.
Program mma_program(Problems problems, const MmaSchedule& schedule, const DeviceInfo& device,
                    Sources kernel) {
  const Problem& problem = problems.front();
  const MmaTile& tile = schedule.tile;
  const int slice = slice_steps(problem.type);
  const int piece = copied_bytes(problems);
  const std::string_view units = device.matrix_units == MatrixUnits::PTX ? kMmaPtxCl : kMmaTwinCl;
  const bool is_direct = tile.feed != Feed::STAGED;
  const bool is_warpgroup = tile.is_warpgroup();
  const bool has_strips = tile.feed == Feed::STRIPS;
  const std::string loop =
      has_strips ? ""
                 : joined({kMmaStageCl, kMmaStepCl, is_direct ? kMmaDirectCl : "", kMmaReduceCl});
  const std::string_view group_units =
      is_warpgroup && device.matrix_units == MatrixUnits::PTX ? kMmaWarpgroupPtxCl : "";
  // NVIDIA's quick functions are far more exact than float16, and have more than its range.
  const bool is_rough = device.matrix_units == MatrixUnits::PTX && problem.type == DataType::F16;
  return product_program(problem, slice / 4,
                         {kMmaJobCl, kMmaOperandsCl, units, group_units,
                          problem.type == DataType::F32 ? kMmaFloatsCl : "", loop, joined(kernel)})
      .define("EPILOGUE", "INLINE")
      .define("QUICK_EXP", is_rough ? "native_exp" : "exp")
      .define("QUOTIENT(x, y)", is_rough ? "native_divide(x, y)" : "((x) / (y))")
      .define("GENERAL", is_general(problems, schedule))
      .define("UNSIGNED_CODES", problem.type == DataType::U8)
      .define("DIRECT", is_direct)
      .define("WARPGROUP", is_warpgroup)
      .define("STRIPS", has_strips)
      .define("WHOLE_CHUNKS", piece > 0)
      .define("FIRST_PARTS", fills_first_parts(problems))
      .define("COPY_BYTES", piece > 0 ? piece : 16)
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

// What the kernels with a window over patches share, and then `kernel`.
Program patch_program(const Problem& problem, const PatchSchedule& schedule,
                      const PatchWindow& window, const DeviceInfo& device,
                      std::string_view kernel) {
  return mma_program(
             {&problem, 1}, {schedule.tile}, device,
             {formula_source(problem.activation, "activate_patch", "float"),
              formula_source(window.activation, "activate_window", "float"), kMmaQuadsCl,
              kMmaWindowCl, problem.coding ? kMmaWindowCodesCl : kMmaWindowFloatsCl, kernel})
      .define("PATCHES", 1)
      .define("CLAMPS_PATCH", problem.activation.steps.empty() && rules_of(problem).has_lookup == 0)
      .define("SATURATES_PATCH", rules_of(problem).only_saturates)
      .define("CLAMPS_WINDOW", window.activation.steps.empty() && window.rules.has_lookup == 0)
      .define("SATURATES_WINDOW", window.rules.only_saturates)
      .define("MAXIMUM", window.is_maximum)
      .define("TAPS", window.geometry.size[0])
      .define("STRIDE", window.geometry.stride[0])
      .define("RUN", schedule.run);
}

Program window_program(const Problem& problem, const DepthwiseSchedule& schedule,
                       std::string_view step) {
  return product_program(problem, schedule.lanes, {step, kDepthwiseCl})
      .define("EPILOGUE", "INLINE")
      .define("RESIDUAL", problem.product.has_residual)
      .define("PIXELS", schedule.pixels)
      .define("GROUP", problem.product.channels.value)
      .define("TAPS", problem.product.window[0].taps.value)
      .define("STRIDE", problem.product.window[0].stride);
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

Program program_for(Problems problems, const MmaSchedule& schedule, const DeviceInfo& device) {
  const Problem& first = problems.front();
  // Float32 gains nothing by it, and a network with long activations lost a tenth.
  const bool stores_owned = size_of(first.result_type) < 4 && first.activation.steps.empty() &&
                            schedule.tile.warps_deep == 1 && !first.interleaves;
  const std::string kernel =
      schedule.tile.feed == Feed::STRIPS
          ? joined({kMmaStripStageCl, kMmaStripReduceCl, kMmaStripsCl})
          : joined({stores_owned ? joined({kMmaQuadsCl, kMmaOwnedCl}) : "", kMmaCl});
  Program program = mma_program(problems, schedule, device, {kMmaFinishCl, kMmaSharesCl, kernel});
  if (device.matrix_units == MatrixUnits::PTX && schedule.tile.least_resident > 0) {
    program.define("RESIDENCE", message("\"{}{}\"", kResidenceMark, schedule.tile.least_resident));
  }
  return program.define("PATCHES", 0)
      .define("SIBLINGS", problems.size() > 1 ? kMostSiblings : 0)
      .define("MAY_SPLIT",
              is_general(problems, schedule) && may_split(first, schedule.tile, device))
      .define("STORES_OWNED", stores_owned)
      .define("POOL", first.pool)
      .define("INTERLEAVES", first.interleaves);
}

Program program_for(const Problem& problem, const PatchSchedule& schedule,
                    const PatchWindow& window, const DeviceInfo& device) {
  return patch_program(problem, schedule, window, device, kMmaPatchesCl)
      .define("GIVES_PIXELS", window.gives_pixels)
      .define("GIVES_MEANS", window.gives_means);
}

Program block_program(const Problem& expansion, const BlockSchedule& schedule,
                      const PatchWindow& window, bool interleaves, const DeviceInfo& device) {
  return patch_program(expansion, schedule, window, device, kMmaBlockCl)
      .define("BLOCK", 1)
      .define("IN_SLICES", schedule.in_slices)
      .define("OUT_PANELS", schedule.out_panels)
      .define("INTERLEAVES", interleaves);
}

Program excitation_program(const Problem& squeeze, const Elementwise& hidden,
                           const Elementwise& gate, int lanes, int items) {
  return product_program(squeeze, lanes,
                         {formula_source(hidden, "activate_hidden", "float"),
                          formula_source(gate, "activate_gate", "float"), kExciteCl})
      .define("EPILOGUE", "INLINE")
      .define("ITEMS", items);
}

Program program_for(const Problem& problem, const DepthwiseSchedule& schedule) {
  return window_program(problem, schedule, step_of(problem)).define("MAXIMUM", 0);
}

Program max_pool_program(const Problem& problem, const DepthwiseSchedule& schedule,
                         const DeviceInfo& device) {
  const DataType type = problem.type;
  const std::string_view word = type == DataType::F32   ? "f32"
                                : type == DataType::F16 ? "f16x2"
                                                        : "bf16x2";
  return window_program(problem, schedule, kLargestCl)
      .define("MAXIMUM", 1)
      .define("BYTES", !is_float(type))
      .define("MAXIMUM_BY_PTX", device.matrix_units == MatrixUnits::PTX)
      .define("WORD_TYPE", message("\"{}\"", word));
}

const std::string& source_digest() {
  static const std::string kDigest =
      digest(joined({kLanesCl, kColumnsCl, kFloatsCl, kCodesCl, kFloatStepCl, kCodeStepCl,
                     kHalfStepCl, kDotStepCl, kProductCl, kEpilogueCl, kPackWeightsCl, kStagedCl,
                     kStreamedCl, kDepthwiseCl}) +
             Program{kMmaJobCl, kMmaOperandsCl, kMmaPtxCl, kMmaTwinCl, kMmaStageCl, kMmaStepCl,
                     kMmaReduceCl, kMmaFinishCl, kMmaCl, kMmaDirectCl, kMmaWarpgroupPtxCl,
                     kMmaSharesCl, kMmaStripsCl, kMmaStripStageCl, kMmaStripReduceCl, kMmaFloatsCl,
                     kMmaQuadsCl, kMmaOwnedCl}
                 .text());
  return kDigest;
}

}  // namespace weft::opencl::dense
