#include "kernels_neon/elementwise/in_float32.hpp"

#include <algorithm>

#include "compute/addressable.hpp"
#include "compute/relayout.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/elementwise/staging_kernels.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

constexpr std::int64_t kLeastPerThread = 32768;  // Elements; an estimate for a Zen 4.
constexpr std::int64_t kNarrowBytes = 2;

bool is_narrow(const TensorInfo& tensor) {
  return tensor.type == DataType::F16 || tensor.type == DataType::BF16;
}

TensorInfo dense_floats(const TensorInfo& tensor) {
  return TensorInfo(DataType::F32, tensor.shape).in_order(tensor.axis_order());
}

StoredBlock run_of(Buffer tensor, Range range) {
  return {(tensor + range.begin * kNarrowBytes).as<void>(), 1, range.size(), 0, 1};
}

// The floats exist only while a kernel packs them.
std::shared_ptr<const Constant> widened(const Tensor& narrow, Isa isa) {
  return std::make_shared<const Constant>(dense_floats(narrow.info), [narrow, isa] {
    Tensor wide(dense_floats(narrow.info));
    const Tensor dense = laid_out(narrow, narrow.info.with_strides(wide.info.strides));
    const Staging staging = kernels<StagingKernels>(isa).of(narrow.info.type);
    staging.widen(run_of({dense.data}, {0, wide.info.count()}), static_cast<float*>(wide.data));
    narrow.release_pages();
    return wide;
  });
}

// As a packed form of the narrow constant, so that all plans share what is packed from it in turn.
struct WideForm {
  std::shared_ptr<const Constant> constant;

  std::size_t bytes() const { return constant->packed_bytes(); }
};

class InFloat32 final : public IFunction {
 public:
  InFloat32(const Signature& narrow, const Selection& wide, Isa isa)
      : inputs_(narrow.inputs.size()), constants_(narrow.inputs.size()) {
    Signature signature = wide.signature;
    for (std::size_t i = 0; i < narrow.inputs.size(); ++i) {
      const Operand& given = narrow.inputs[i];
      Operand& taken = signature.inputs[i];
      stages_.push_back(given.packed ? Stage{} : stage_for(given, isa));
      if (!is_narrow(given) || !given.packed) continue;
      const auto widen = [isa](const Tensor& tensor) { return WideForm{widened(tensor, isa)}; };
      taken.constant = given.constant->packed<WideForm>("widened", widen)->constant;
      if (!taken.packed) constants_[i] = laid_out(taken.constant->load(), taken);
    }
    stages_.push_back(stage_for(narrow.outputs[0], isa));
    function_ = wide.make(signature);
  }

  std::size_t scratch_bytes(int threads) const override {
    return addressable(staged_bytes_ + function_->scratch_bytes(threads));
  }

  void run(const Invocation& call) override {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const Stage& stage = stages_[i];
      inputs_[i] = stage.count > 0                 ? call.scratch + stage.offset
                   : constants_[i].data != nullptr ? Buffer{constants_[i].data}
                                                   : call.inputs[i];
      parallel_ranges(call, stage.count, kLeastPerThread, [&](Range range, int /*thread*/) {
        stage.staging.widen(run_of(call.inputs[i], range), inputs_[i].as<float>() + range.begin);
      });
    }
    const Stage& last = stages_.back();
    const Buffer output = last.count > 0 ? call.scratch + last.offset : call.outputs[0];
    function_->run({inputs_, {&output, 1}, call.scratch + staged_bytes_, call.threads});
    parallel_ranges(call, last.count, kLeastPerThread, [&](Range range, int /*thread*/) {
      last.staging.narrow(output.as<float>() + range.begin, run_of(call.outputs[0], range));
    });
  }

 private:
  // A tensor's floats in scratch; none if `count` is zero.
  struct Stage {
    Staging staging;
    std::int64_t offset;
    std::int64_t count;
  };

  Stage stage_for(const TensorInfo& tensor, Isa isa) {
    if (!is_narrow(tensor)) return {};
    const Stage stage{kernels<StagingKernels>(isa).of(tensor.type), staged_bytes_, tensor.count()};
    staged_bytes_ += round_up(stage.count, kLineFloats) * std::int64_t{sizeof(float)};
    return stage;
  }

  std::vector<Buffer> inputs_;
  std::vector<Tensor> constants_;  // Those that the function reads in place.
  std::vector<Stage> stages_;      // For each input, then for the output.
  std::int64_t staged_bytes_ = 0;
  std::unique_ptr<IFunction> function_;
};

Signature wide_signature(Signature signature) {
  for (Operand& input : signature.inputs) {
    if (!is_narrow(input)) continue;
    if (input.constant == nullptr) {
      input = dense_floats(input);
    } else {
      // Selecting reads no data, so this one needs no recipe.
      input = std::make_shared<const Constant>(dense_floats(input.constant->info()), nullptr);
    }
  }
  if (is_narrow(signature.outputs[0])) signature.outputs[0] = dense_floats(signature.outputs[0]);
  return signature;
}

}  // namespace

bool has_narrow_floats(const Signature& signature) {
  return std::ranges::any_of(signature.inputs, is_narrow);
}

Selection select_in_float32(Signature signature, Isa isa,
                            const std::function<Selection(Signature)>& select_wide) {
  Selection wide = select_wide(wide_signature(signature));
  if (!wide) return wide;
  for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
    Operand& input = signature.inputs[i];
    const bool widened_once = is_narrow(input) && input.constant != nullptr;
    input.packed = widened_once || wide.signature.inputs[i].packed;
    if (!widened_once) input.lay_out_as(wide.signature.inputs[i]);
  }
  signature.outputs[0].strides = wide.signature.outputs[0].strides;
  signature.convolution = wide.signature.convolution;
  signature.precision = wide.signature.precision;
  return {.kernel = wide.kernel + " in f32",
          .signature = std::move(signature),
          .make = [wide, isa](const Signature& accepted) {
            return std::make_unique<InFloat32>(accepted, wide, isa);
          }};
}

}  // namespace weft::cpu
