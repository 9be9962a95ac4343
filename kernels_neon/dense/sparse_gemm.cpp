#include "kernels_neon/dense/sparse_gemm.hpp"

#include <array>
#include <atomic>

#include "compute/addressable.hpp"
#include "compute/host_memory.hpp"
#include "kernels_neon/dense/gating.hpp"
#include "kernels_neon/dense/odd_width_kernels.hpp"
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
    most_density = (depth * vectors - overhead) / (depth * per_step);
  }

  Panels panels;
  std::vector<Pass> passes;  // Those of the plain product.
  std::int64_t most_together;
  std::vector<Segment> chunks;
  std::vector<std::int64_t> first_chunks{0};  // Of each pass, and then the end of the last.
  double most_density;  // The share of values other than zero at which both ways are as fast.
};

// Takes the plain engine's packed weights, with a flag after them: 1 if all are finite. After that
// engine's scratch come whether the block is sparse, on a line of its own, its sums, and its masks.
class SparseEngine final : public IEngine {
 public:
  SparseEngine(std::unique_ptr<const IEngine> plain, SparsePlan plan, const ILoader::Layout& layout,
               const Device& device)
      : plain_(std::move(plain)),
        plan_(std::move(plan)),
        kernels_(kernels<SparseKernels>(device.isa)),
        lanes_(kernels<GemmKernels>(device.isa).lanes),
        depth_(layout.weights.depth),
        block_rows_(layout.block_rows),
        flag_offset_(plain_->packing().floats),
        own_offset_(round_up(plain_->grid().block_bytes, HostMemory::kAlignment)) {}

  Packing packing() const override {
    const Packing plain = plain_->packing();
    return {plain.format + ", flagged", plain.floats + 1, plain.pieces};
  }

  void begin_packing(const float* /*weights*/, float* packed) const override {
    packed[flag_offset_] = 1;
  }

  void pack(std::int64_t piece, const float* weights, float* packed) const override {
    plain_->pack(piece, weights, packed);
    const Panels& panels = plan_.panels;
    const std::int64_t panel = piece % panels.count();
    if (!kernels_.all_finite(packed + panels.offset(piece / panels.count(), panel),
                             depth_ * panels.width(panel))) {
      std::atomic_ref(packed[flag_offset_]).store(0);
    }
  }

  Grid grid() const override {
    const std::int64_t masks = block_rows_ * plan_.chunks.size();
    return {plain_->grid().blocks, plan_.panels.count(),
            addressable(masks_offset() + masks * sizeof(StepMask)), plan_.most_together};
  }

  std::optional<Reach> reach(std::int64_t block) const override { return plain_->reach(block); }

  void load(std::int64_t block, const DenseTensors& tensors, std::byte* scratch) const override {
    plain_->load(block, tensors, scratch);
    is_sparse(scratch) = tensors.weights[flag_offset_] == 1 && survey(scratch);
  }

  void compute(std::int64_t block, std::int64_t panel, const DenseTensors& tensors,
               std::byte* scratch) const override {
    plain_->compute(block, panel, tensors, scratch);
  }

  void compute_together(std::int64_t block, Range panels, const DenseTensors& tensors,
                        std::byte* scratch) const override {
    const Range columns{plan_.panels.columns(panels.begin).begin,
                        plan_.panels.columns(panels.end - 1).end};
    if (!is_sparse(scratch) || ceil_div(columns.size(), lanes_) < SparseKernels::kFewestVectors)
      return plain_->compute_together(block, panels, tensors, scratch);
    const LoadedRows& loaded = loaded_in<float>(scratch);
    const Destination to = loaded.to.from(0, columns.begin);
    const Range passes = passes_over(plan_.passes, loaded.steps);
    for (std::int64_t index = passes.begin; index < passes.end; ++index) {
      kernels_.multiply(
          {.left = survey_of(rows_in<float>(scratch), loaded.count, scratch),
           .chunks = {plan_.first_chunks[index], plan_.first_chunks[index + 1]},
           .first_step = plan_.passes[index].first_step,
           .panels = tensors.weights + plan_.panels.offset(loaded.matrix, panels.begin),
           .panel_floats = depth_ * plan_.panels.widest(),
           .columns = columns.size(),
           .sums = (Buffer{scratch} + sums_offset()).as<float>(),
           .resumes = index > passes.begin,
           .to = destination_of_pass(to, index + 1 == passes.end)});
    }
    tensors.activate(to, loaded.count, columns.size());
  }

 private:
  // A few rows tell whether all are worth a look. The plain product skips steps too, in padding.
  bool survey(std::byte* scratch) const {
    const LoadedRows& loaded = loaded_in<float>(scratch);
    const float* const* const rows = rows_in<float>(scratch);
    const double most =
        plan_.most_density * static_cast<double>(std::min(loaded.steps.size(), depth_));
    const auto pays = [&](const float* const* some, std::int64_t count) {
      return static_cast<double>(kernels_.survey(survey_of(some, count, scratch))) <
             most * static_cast<double>(count);
    };
    const std::array sample{rows[loaded.count / 5], rows[loaded.count / 2],
                            rows[loaded.count * 4 / 5]};
    return pays(sample.data(), std::ssize(sample)) && pays(rows, loaded.count);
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

  std::unique_ptr<const IEngine> plain_;
  SparsePlan plan_;
  SparseKernels kernels_;
  std::int64_t lanes_;
  std::int64_t depth_;
  std::int64_t block_rows_;
  std::int64_t flag_offset_;
  std::int64_t own_offset_;
};

// Too narrow to skip zeros, three or five vectors of columns get a tile that suits them.
Factors<float> factors_for(std::int64_t columns, ConvolutionMethod wanted, const Device& device) {
  Factors<float> factors = plain_factors(wanted, device);
  const GemmKernels odd = kernels<OddWidthKernels>(device.isa).product;
  const std::int64_t vectors = ceil_div(columns, factors.gemm.lanes);
  if (odd.multiply != nullptr && (vectors == 3 || vectors == 5)) factors.gemm = odd;
  return factors;
}

}  // namespace

std::unique_ptr<const IEngine> make_sparse_gemm_engine(std::unique_ptr<const ILoader> loader,
                                                       ConvolutionMethod wanted,
                                                       const Device& device) {
  const ILoader::Layout layout = loader->layout();
  const Factors<float> factors = factors_for(layout.weights.columns, wanted, device);
  auto plain = make_gemm_engine(std::move(loader), factors, device);
  if (kernels<SparseKernels>(device.isa).multiply == nullptr || layout.block_rows < kFewestRows ||
      layout.weights.depth == 0 || gates_weights(layout) ||
      ceil_div(layout.weights.columns, factors.gemm.lanes) < SparseKernels::kFewestVectors) {
    return plain;
  }
  SparsePlan plan(layout, factors, device);
  if (plan.most_density < kLeastDensity) return plain;
  return std::make_unique<SparseEngine>(std::move(plain), std::move(plan), layout, device);
}

}  // namespace weft::cpu
