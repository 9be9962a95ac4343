#include "kernels_neon/dense/sparse_gemm.hpp"

#include <array>
#include <atomic>
#include <utility>

#include "compute/addressable.hpp"
#include "compute/host_memory.hpp"
#include "kernels_neon/dense/gating.hpp"
#include "kernels_neon/dense/odd_width_kernels.hpp"
#include "kernels_neon/dense/pairing.hpp"
#include "kernels_neon/dense/sparse_kernels.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// Per row, in multiply-adds of one vector; fitted on a Zen 3.
constexpr double kPerLoad = 1.15;
constexpr double kFewestLoads = 8;  // A step takes as long as its sums' latency.
constexpr double kPerChunk = 50;
constexpr double kPerSurveyedVector = 3;

// The nearest number of tiles to this width is fastest; none then has more than seven panels.
constexpr std::int64_t kBestPanels = 5;
static_assert(2 * (kBestPanels + kBestPanels / 2) <= SparseKernels::kMostVectors);
// With fewer rows, each chunk's weights reach the cache too late.
constexpr std::int64_t kFewestRows = 16;
// Few inputs are sparser, and looking for them is not free.
constexpr double kLeastDensity = 0.4;

// How a product's columns and steps are cut, and how many zeros that takes to pay.
struct SparsePlan {
  SparsePlan(const ILoader::Layout& layout, const Factors<float>& factors, const Device& device)
      : panels(layout.weights.depth, layout.weights.columns, factors.gemm.tile_columns,
               factors.gemm.lanes),
        passes(passes_for(layout, factors, device)),
        most_together(
            ceil_div(panels.count(),
                     std::max<std::int64_t>((panels.count() + kBestPanels / 2) / kBestPanels, 1))) {
    const GemmKernels& gemm = factors.gemm;
    const std::int64_t groups = ceil_div(panels.count(), most_together);
    const std::int64_t step_bytes = most_together * panels.widest() * sizeof(float);
    // A quarter of the cache is left for the rows and their sums.
    const std::int64_t limit =
        std::min<std::int64_t>(device.l1_bytes * 3 / 4 / step_bytes, SparseKernels::kMostSteps);
    for (const Pass& pass : passes) {
      for (const auto [offset, length] : pass.segments) {
        const RowBlocks parts(1, length, gemm.lanes, limit);
        for (std::int64_t i = 0; i < parts.count(); ++i)
          chunks.push_back({offset + parts[i].begin, parts[i].size()});
      }
      first_chunks.push_back(std::ssize(chunks));
    }
    const auto depth = static_cast<double>(layout.weights.depth);
    const auto vectors = static_cast<double>(ceil_div(layout.weights.columns, gemm.lanes));
    const auto tiles = static_cast<double>(groups);
    const double overhead = kPerChunk * tiles * static_cast<double>(chunks.size()) +
                            kPerSurveyedVector * depth / static_cast<double>(gemm.lanes);
    const double per_step = kPerLoad * std::max(vectors + tiles, kFewestLoads * tiles);
    const double share =
        factors.paired
            ? paired_time_share({layout.block_rows, layout.weights.depth, layout.weights.columns},
                                device)
            : 1;
    most_density = (share * depth * vectors - overhead) / (depth * per_step);
  }

  Panels panels;
  std::vector<Pass> passes;  // Those of the dense product.
  std::int64_t most_together;
  std::vector<Segment> chunks;
  std::vector<std::int64_t> first_chunks{0};  // Of each pass, and then the end of the last.
  double most_density;  // The share of values other than zero at which both ways are as fast.
};

// Takes the dense engine's packed weights, with a flag after them: 1 if all are finite. After that
// engine's scratch come whether the block is sparse, on a line of its own, its sums, its masks, and
// for balanced weights a copy of its rows that has their factors.
//
// A few columns of a sparse block are left to the dense engine. That then pairs nothing, so that
// results do not depend on how threads share the columns.
class SparseEngine final : public IEngine {
 public:
  SparseEngine(std::unique_ptr<const IEngine> dense, SparsePlan plan, const ILoader::Layout& layout,
               bool paired, const Device& device)
      : dense_(std::move(dense)),
        plan_(std::move(plan)),
        kernels_(kernels<SparseKernels>(device.isa)),
        lanes_(kernels<GemmKernels>(device.isa).lanes),
        depth_(layout.weights.depth),
        block_rows_(layout.block_rows),
        flag_offset_(dense_->packing().floats),
        own_offset_(round_up(dense_->grid().block_bytes, HostMemory::kAlignment)) {
    if (!paired) return;
    balancer_.emplace(plan_.panels, layout.matrices, std::ssize(plan_.passes), depth_, device);
    for (std::int64_t step = 0; const Segment chunk : plan_.chunks)
      copied_chunks_.push_back({std::exchange(step, step + chunk.length), chunk.length});
  }

  Packing packing() const override {
    const Packing dense = dense_->packing();
    return {dense.format + ", flagged", dense.floats + 1, dense.pieces};
  }

  void begin_packing(const float* weights, float* packed) const override {
    dense_->begin_packing(weights, packed);
    packed[flag_offset_] = 1;
  }

  void pack(std::int64_t piece, const float* weights, float* packed) const override {
    dense_->pack(piece, weights, packed);
    const Panels& panels = plan_.panels;
    const std::int64_t panel = piece % panels.count();
    if (!kernels_.all_finite(packed + panels.offset(piece / panels.count(), panel),
                             depth_ * panels.width(panel))) {
      std::atomic_ref(packed[flag_offset_]).store(0);
    }
  }

  Grid grid() const override {
    const std::int64_t copies = balancer_ ? block_rows_ * copy_floats() : 0;
    return {dense_->grid().blocks, plan_.panels.count(),
            addressable(copies_offset() + copies * sizeof(float)), plan_.most_together};
  }

  std::optional<Reach> reach(std::int64_t block) const override { return dense_->reach(block); }

  void load(std::int64_t block, const DenseTensors& tensors, std::byte* scratch) const override {
    dense_->load(block, tensors, scratch);
    is_sparse(scratch) = tensors.weights[flag_offset_] == 1 && survey(scratch);
    loaded_in<float>(scratch).may_pair = !is_sparse(scratch);
  }

  void compute(std::int64_t block, std::int64_t panel, const DenseTensors& tensors,
               std::byte* scratch) const override {
    dense_->compute(block, panel, tensors, scratch);
  }

  void compute_together(std::int64_t block, Range panels, const DenseTensors& tensors,
                        std::byte* scratch) const override {
    const Range columns{plan_.panels.columns(panels.begin).begin,
                        plan_.panels.columns(panels.end - 1).end};
    if (!is_sparse(scratch) || ceil_div(columns.size(), lanes_) < SparseKernels::kFewestVectors)
      return dense_->compute_together(block, panels, tensors, scratch);
    const LoadedRows& loaded = loaded_in<float>(scratch);
    const Destination to = loaded.to.from(0, columns.begin);
    const Range passes = passes_over(plan_.passes, loaded.steps);
    RowSurvey left = survey_of(rows_in<float>(scratch), loaded.count, scratch);
    if (balancer_) {
      left.rows = copies_in(scratch);
      left.chunks = copied_chunks_.data();
    }
    for (std::int64_t index = passes.begin; index < passes.end; ++index) {
      const Balancer::Part part{loaded.matrix, panels.begin, index};
      kernels_.multiply(
          {.left = left,
           .chunks = {plan_.first_chunks[index], plan_.first_chunks[index + 1]},
           .first_step = plan_.passes[index].first_step,
           .panels = tensors.weights + plan_.panels.offset(loaded.matrix, panels.begin),
           .panel_floats = depth_ * plan_.panels.widest(),
           .columns = columns.size(),
           .sums = (Buffer{scratch} + sums_offset()).as<float>(),
           .resumes = index > passes.begin,
           .to = destination_of_pass(to, index + 1 == passes.end),
           .notes = balancer_ ? tensors.weights + balancer_->note_offset(part) : nullptr});
    }
    tensors.activate(to, loaded.count, columns.size());
  }

 private:
  // A few rows tell whether all are worth a look. The dense product skips steps too, in padding.
  bool survey(std::byte* scratch) const {
    const LoadedRows& loaded = loaded_in<float>(scratch);
    const float* const* const rows = rows_in<float>(scratch);
    const double most =
        plan_.most_density * static_cast<double>(std::min(loaded.steps.size(), depth_));
    const auto pays = [&](const RowSurvey& some) {
      return static_cast<double>(kernels_.survey(some)) <
             most * static_cast<double>(some.row_count);
    };
    const std::array sample{rows[loaded.count / 5], rows[loaded.count / 2],
                            rows[loaded.count * 4 / 5]};
    if (!pays(survey_of(sample.data(), std::ssize(sample), scratch))) return false;
    RowSurvey all = survey_of(rows, loaded.count, scratch);
    all.factors = loaded.factors;
    all.copies = copies_in(scratch);
    for (std::int64_t row = 0; balancer_ && row < loaded.count; ++row)
      copies_in(scratch)[row] =
          (Buffer{scratch} + copies_offset()).as<float>() + row * copy_floats();
    return pays(all);
  }

  RowSurvey survey_of(const float* const* rows, std::int64_t count, std::byte* scratch) const {
    return {rows, count, plan_.chunks.data(), std::ssize(plan_.chunks),
            (Buffer{scratch} + masks_offset()).as<StepMask>()};
  }

  bool& is_sparse(std::byte* scratch) const { return *(Buffer{scratch} + own_offset_).as<bool>(); }
  std::int64_t sums_offset() const { return own_offset_ + HostMemory::kAlignment; }
  std::int64_t masks_offset() const {
    return sums_offset() + block_rows_ * SparseKernels::kMostVectors * lanes_ * sizeof(float);
  }
  std::int64_t pointers_offset() const {
    return masks_offset() + block_rows_ * plan_.chunks.size() * sizeof(StepMask);
  }
  float** copies_in(std::byte* scratch) const {
    return (Buffer{scratch} + pointers_offset()).as<float*>();
  }
  std::int64_t copies_offset() const {
    return round_up(pointers_offset() + block_rows_ * sizeof(float*), HostMemory::kAlignment);
  }
  // An odd number of cache lines, with room for a last whole vector.
  std::int64_t copy_floats() const { return (ceil_div(depth_ + lanes_, 16) | 1) * 16; }

  std::unique_ptr<const IEngine> dense_;
  SparsePlan plan_;
  SparseKernels kernels_;
  std::int64_t lanes_;
  std::int64_t depth_;
  std::int64_t block_rows_;
  std::int64_t flag_offset_;
  std::int64_t own_offset_;
  std::optional<Balancer> balancer_;  // If the dense engine is paired.
  std::vector<Segment> copied_chunks_;
};

}  // namespace

// Too narrow to skip zeros, three or five vectors of columns get a tile that suits them.
Factors<float> constant_factors(std::int64_t columns, ConvolutionMethod wanted,
                                const Device& device) {
  Factors<float> factors = plain_factors(wanted, device);
  const GemmKernels odd = kernels<OddWidthKernels>(device.isa).product;
  const std::int64_t vectors = ceil_div(columns, factors.gemm.lanes);
  if (odd.multiply != nullptr && (vectors == 3 || vectors == 5)) factors.gemm = odd;
  return factors;
}

std::unique_ptr<const IEngine> make_sparse_gemm_engine(std::unique_ptr<const ILoader> loader,
                                                       const Factors<float>& factors,
                                                       const Device& device) {
  const ILoader::Layout layout = loader->layout();
  auto dense = make_gemm_engine(std::move(loader), factors, device);
  if (kernels<SparseKernels>(device.isa).multiply == nullptr || layout.block_rows < kFewestRows ||
      layout.weights.depth == 0 || (!factors.paired && gates_weights(layout)) ||
      ceil_div(layout.weights.columns, factors.gemm.lanes) < SparseKernels::kFewestVectors) {
    return dense;
  }
  SparsePlan plan(layout, factors, device);
  if (plan.most_density < kLeastDensity) return dense;
  return std::make_unique<SparseEngine>(std::move(dense), std::move(plan), layout, factors.paired,
                                        device);
}

}  // namespace weft::cpu
