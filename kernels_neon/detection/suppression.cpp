// The CPU's suppression: contests are shared among threads, then their survivors become rows.
#include <cstring>

#include "compute/addressable.hpp"
#include "compute/elements.hpp"
#include "kernels_neon/detection/engines.hpp"
#include "kernels_neon/detection/kernels.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/parallel.hpp"

namespace weft::cpu {
namespace {

using namespace detection;

// Appends rows to a run's outputs.
class RowWriter {
 public:
  RowWriter(const SuppressionCall& inputs, std::span<const Buffer> outputs,
            const ConversionKernels& conversion)
      : inputs_(inputs), plan_(inputs.plan), outputs_(outputs), conversion_(conversion) {}

  void add(std::int32_t image, Survivor kept) {
    const std::int64_t score_at = plan_.scores.steps.at(image, kept.column, kept.box);
    const std::int64_t label_at = (image * plan_.scores.length + kept.box) * plan_.rows_per_box;
    float box[4];
    read<4>(plan_.box_storage, inputs_.boxes, plan_.boxes.at(image, kept.column, kept.box), box);
    for (int rank = 0; rank < plan_.rows_per_box; ++rank, ++rows_) {
      read<1>(plan_.score_storage, inputs_.scores, score_at + rank,
              outputs_[1].as<float>() + rows_);
      if (plan_.as_rois) {
        const Storage& rois = plan_.output_storage;
        store_number(outputs_[0].as<std::byte>() + rows_ * row_bytes(), rois.type, image);
        conversion_.narrow(rois, box, 4, outputs_[0].as<void>(), 5 * rows_ + 1);
        continue;
      }
      std::memcpy(outputs_[0].as<float>() + 4 * rows_, box, sizeof box);
      outputs_[3].as<std::int32_t>()[rows_] = plan_.labels == Labels::NONE
                                                  ? plan_.first_class + kept.column
                                                  : inputs_.labels[label_at + rank];
      outputs_[4].as<std::int32_t>()[rows_] = kept.box;
      outputs_[5].as<std::int32_t>()[rows_] = image;
    }
  }

  // Writes the count, and pads the outputs.
  void finish() const {
    const std::int64_t padding = plan_.scores.outer * plan_.per_image * plan_.rows_per_box - rows_;
    *outputs_[2].as<std::int32_t>() = static_cast<std::int32_t>(rows_);
    std::fill_n(outputs_[0].as<char>() + rows_ * row_bytes(), padding * row_bytes(), 0);
    std::fill_n(outputs_[1].as<std::int32_t>() + rows_, padding, 0);
    for (const Buffer& column : outputs_.subspan(3)) {
      std::fill_n(column.as<std::int32_t>() + rows_, padding, -1);
    }
  }

 private:
  template <int Count>
  void read(const Storage& storage, const void* from, std::int64_t at, float* to) const {
    if (storage.type != DataType::F32) return conversion_.widen(storage, from, at, Count, to);
    std::memcpy(to, static_cast<const float*>(from) + at, Count * sizeof(float));
  }

  std::int64_t row_bytes() const {
    return (plan_.as_rois ? 5 : 4) * size_of(plan_.output_storage.type);
  }

  const SuppressionCall& inputs_;
  const SuppressionPlan& plan_;
  std::span<const Buffer> outputs_;
  const ConversionKernels& conversion_;
  std::int64_t rows_ = 0;
};

class SuppressionFunction final : public IFunction {
 public:
  SuppressionFunction(const SuppressionPlan& plan, Isa isa)
      : plan_(plan),
        kernels_(kernels<SuppressionKernels>(isa)),
        conversion_(kernels<ConversionKernels>(isa)),
        contests_per_image_(plan.by_class ? plan.scores.inner : 1),
        limit_(plan.by_class ? plan.per_class : plan.per_image),
        counts_(plan.per_image == 0 ? 0 : plan.scores.outer * contests_per_image_),
        survivor_bytes_(round_up(std::ssize(counts_) * limit_ * sizeof(Survivor), 64)),
        thread_bytes_(counts_.empty() ? 0 : kernels_.scratch_bytes(contest(0))) {}

  std::size_t scratch_bytes(int threads) const override {
    return addressable(survivor_bytes_ + thread_bytes_ * (counts_.size() > 1 ? threads : 1));
  }

  void run(const Invocation& call) override {
    const SuppressionCall inputs = {
        plan_, call.inputs[0].as<void>(), call.inputs[1].as<void>(),
        plan_.labels == Labels::NONE ? nullptr : call.inputs[2].as<std::int32_t>()};
    auto* survivors = call.scratch.as<Survivor>();
    parallel_for(call, std::ssize(counts_), [&](std::int64_t number, int thread) {
      Contest one = contest(number);
      if (plan_.has_count) {
        const std::int32_t count = call.inputs.back().as<std::int32_t>()[one.image];
        one.length = std::clamp<std::int64_t>(count, 0, one.length);
      }
      const Buffer scratch = call.scratch + (survivor_bytes_ + thread * thread_bytes_);
      counts_[number] =
          kernels_.suppress(inputs, one, scratch.as<std::byte>(), survivors + number * limit_);
    });

    RowWriter rows(inputs, call.outputs, conversion_);
    for (std::int64_t number = 0; number < std::ssize(counts_); ++number) {
      const auto image = static_cast<std::int32_t>(number / contests_per_image_);
      for (const Survivor kept : std::span(survivors + number * limit_, counts_[number])) {
        rows.add(image, kept);
      }
    }
    rows.finish();
  }

 private:
  Contest contest(std::int64_t number) const {
    const std::int64_t column = number % contests_per_image_;
    return {.image = number / contests_per_image_,
            .columns = {column, plan_.by_class ? column + 1 : plan_.scores.inner},
            .length = plan_.scores.length,
            .limit = limit_};
  }

  SuppressionPlan plan_;
  SuppressionKernels kernels_;
  ConversionKernels conversion_;
  std::int64_t contests_per_image_;
  std::int64_t limit_;
  std::vector<std::int64_t> counts_;  // The survivors of each contest.
  std::int64_t survivor_bytes_;
  std::int64_t thread_bytes_;
};

}  // namespace

std::unique_ptr<IFunction> DetectionEngines::operator()(const SuppressionPlan& plan) const {
  return std::make_unique<SuppressionFunction>(plan, isa);
}

}  // namespace weft::cpu
