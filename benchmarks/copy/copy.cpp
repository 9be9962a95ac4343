// Names read OPERATOR/LAYOUT/TYPE/SIZE. Widths are odd, except in the "even" cases.
#include <set>

#include <weft/operators/blocks.hpp>
#include <weft/operators/concat.hpp>
#include <weft/operators/copy.hpp>
#include <weft/operators/pad.hpp>
#include <weft/operators/reshape.hpp>
#include <weft/operators/slice.hpp>

#include "benchmarks/support/case.hpp"
#include "compute/message.hpp"

namespace weft::bench {
namespace {

using enum DataType;
using enum BlockOrder;
using Layout = TensorInfo (TensorInfo::*)() const;

constexpr Layout kNchw = &TensorInfo::row_major;
constexpr Layout kNhwc = &TensorInfo::channels_last;

// An operator on one or more equal images, which are made as high as the size asks.
struct Subject {
  std::string name;
  std::function<AnyOperator(std::int64_t height)> op;
  std::int64_t batch;
  std::int64_t channels;
  std::int64_t width;
  int inputs = 1;
  bool changes_layout = false;
  std::int64_t step = 1;  // It reads one column in so many.
};

auto always(const AnyOperator& op) {
  return [op](std::int64_t /*height*/) { return op; };
}

auto box(std::int64_t left, std::int64_t width, const Dims& flip = {}) {
  return [=](std::int64_t height) { return Crop{{0, left}, {height - 1, width}, flip}; };
}

std::vector<Subject> subjects() {
  return {
      {"depth_to_space_2_dcr_even", always(DepthToSpace{2, DCR}), 1, 64, 128},
      {"depth_to_space_2_dcr", always(DepthToSpace{2, DCR}), 1, 68, 113},
      {"depth_to_space_2_crd_even", always(DepthToSpace{2, CRD}), 1, 128, 64},
      {"depth_to_space_2_crd", always(DepthToSpace{2, CRD}), 1, 140, 57},
      {"depth_to_space_3_crd", always(DepthToSpace{3, CRD}), 1, 144, 57},
      {"depth_to_space_4_crd", always(DepthToSpace{4, CRD}), 1, 256, 37},
      {"depth_to_space_2_dcr_rgb", always(DepthToSpace{2, DCR}), 1, 12, 641},
      {"depth_to_space_2_crd_rgb", always(DepthToSpace{2, CRD}), 1, 12, 641},
      {"depth_to_space_3_crd_rgb", always(DepthToSpace{3, CRD}), 1, 27, 321},
      {"space_to_depth_2_dcr_even", always(SpaceToDepth{2, DCR}), 1, 32, 256},
      {"space_to_depth_2_dcr", always(SpaceToDepth{2, DCR}), 1, 17, 226},
      {"space_to_depth_2_crd", always(SpaceToDepth{2, CRD}), 1, 35, 226},
      {"space_to_depth_3_crd", always(SpaceToDepth{3, CRD}), 1, 16, 339},
      {"space_to_depth_4_dcr_rgb", always(SpaceToDepth{4, DCR}), 1, 3, 1284},
      {"space_to_depth_3_dcr_rgb", always(SpaceToDepth{3, DCR}), 1, 3, 1923},
      {"batch_to_space_even", always(BatchToSpace{{2, 2}}), 4, 32, 64},
      {"batch_to_space_cropped", always(BatchToSpace{{2, 3}, {1, 1}}), 6, 19, 67},
      {"batch_to_space_rgb", always(BatchToSpace{{2, 2}}), 4, 3, 641},
      {"space_to_batch_even", always(SpaceToBatch{{2, 2}}), 1, 32, 256},
      {"space_to_batch_padded", always(SpaceToBatch{{2, 3}, {1, 1}}), 1, 19, 199},
      {"space_to_batch_2_padded", always(SpaceToBatch{{2, 2}, {2, 2, 2, 3}}), 1, 32, 65},
      {"crop_even", box(16, 224), 1, 32, 256},
      {"crop", box(3, 219), 1, 19, 227},
      {"crop_outside", box(-3, 231), 1, 19, 227},
      {"crop_flipped", box(3, 219, {3}), 1, 19, 227},
      {"crop_flipped_rgb", box(3, 1277, {3}), 1, 3, 1283},
      {"pad", always(Pad{{1, 1}}), 1, 32, 113},
      {"pad_reflect", always(Pad{{2, 2}, {}, PadMode::REFLECT}), 1, 32, 113},
      {"slice_step_2", always(Slice{.step = {2}, .axes = {3}}), 1, 32, 227, 1, false, 2},
      {"concat", always(Concat{1}), 1, 24, 113, 3},
      {"change_layout_even", always(Copy{}), 1, 32, 256, 1, true},
      {"change_layout", always(Copy{}), 1, 64, 113, 1, true},
      {"change_layout_rgb", always(Copy{}), 1, 3, 1283, 1, true},
  };
}

// The bytes of the cache lines that are touched for each byte that is read, if runs of `run` bytes
// lie `step` runs apart in an aligned tensor.
double lines_per_byte(std::int64_t run, std::int64_t step) {
  constexpr std::int64_t kLine = 64;
  std::set<std::int64_t> lines;
  for (std::int64_t i = 0; i < kLine * run; ++i)
    lines.insert((i / run * step * run + i % run) / kLine);
  return static_cast<double>(lines.size()) / static_cast<double>(run);
}

// As many bytes are read as written, whatever the input's size.
Case case_of(std::string name, const AnyOperator& op, const TensorInfo& input, int inputs,
             Layout output_layout) {
  const std::vector<Tensor> empty(inputs, Tensor({nullptr, input}, nullptr));
  const auto make_inputs = [=](Random& random) {
    std::vector<Tensor> tensors(inputs);
    for (Tensor& tensor : tensors) tensor = random.bits(input);
    return tensors;
  };
  return {.name = std::move(name),
          .op = op,
          .inputs = make_inputs,
          .bound = Bound::COPY,
          .offer = {.output_layout = output_layout},
          .tolerance = 0,
          .bytes = 2.0 * static_cast<double>(op.signature(empty).outputs[0].bytes())};
}

Case sized_case(const Subject& subject, Layout layout, DataType type, std::int64_t mebibytes) {
  constexpr std::int64_t kEveryBlock = 12;
  Shape shape{subject.batch, subject.channels, kEveryBlock, subject.width};
  const std::int64_t strip = TensorInfo(type, shape).bytes() * subject.inputs;
  shape[2] *= ((mebibytes << 20) + strip - 1) / strip;
  const Layout other = layout == kNchw ? kNhwc : kNchw;
  Case sized = case_of(
      message("{}/{}/{}/{}MiB", subject.name, layout == kNchw ? "nchw" : "nhwc", type, mebibytes),
      subject.op(shape[2]), (TensorInfo(type, shape).*layout)(), subject.inputs,
      subject.changes_layout ? other : layout);
  const std::int64_t run = size_of(type) * (layout == kNchw ? 1 : subject.channels);
  if (subject.step > 1) sized.bytes *= (1 + lines_per_byte(run, subject.step)) / 2;
  return sized;
}

}  // namespace

std::vector<Case> cases() {
  const TensorInfo cube(F32, {1, 64, 64, 64});
  std::vector<Case> all{
      case_of("baseline/depth_to_space_nhwc", DepthToSpace{2}, cube.channels_last(), 1, kNhwc),
      case_of("baseline/depth_to_space_nchw", DepthToSpace{2}, cube, 1, kNchw),
      case_of("baseline/batch_to_space_nhwc", BatchToSpace{{2, 2}},
              TensorInfo(F32, {4, 64, 32, 32}).channels_last(), 1, kNhwc),
      case_of("small/depth_to_space", DepthToSpace{2}, {F32, {1, 16, 8, 8}}, 1, kNchw),
      case_of("small/pad", Pad{{1, 1}}, {F32, {1, 16, 7, 7}}, 1, kNchw),
      case_of("transpose/1MiB", Transpose{{0, 2, 1}}, {F32, {36, 84, 87}}, 1, kNchw),
      case_of("transpose/16MiB", Transpose{{0, 2, 1}}, {F32, {36, 340, 343}}, 1, kNchw),
  };
  for (const Subject& subject : subjects()) {
    for (const Layout layout : {kNchw, kNhwc}) {
      for (const DataType type : {F32, F16, U8}) {
        for (const int mebibytes : {1, 8, 64, 512})
          all.push_back(sized_case(subject, layout, type, mebibytes));
      }
    }
  }
  return all;
}

}  // namespace weft::bench
