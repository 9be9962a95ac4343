#include "compute/copy/blocks.hpp"

#include "compute/copy/codes.hpp"
#include "compute/copy/gather.hpp"
#include "compute/copy/lines.hpp"
#include "compute/copy/parameters.hpp"
#include "compute/message.hpp"

namespace weft {
namespace {

Shape image_shape(const Blocks& blocks, const Shape& stack) {
  const std::int64_t places = checked_product(blocks.block);
  require(stack[blocks.stack_axis] % places == 0,
          "axis {} of {} has extent {}; block {} needs a multiple of {}", blocks.stack_axis, stack,
          stack[blocks.stack_axis], blocks.block, places);
  Shape image = stack;
  image[blocks.stack_axis] /= places;
  for (int i = 0; i < blocks.block.rank(); ++i) {
    const int axis = blocks.first_axis + i;
    const std::int64_t whole = checked_product({stack[axis], blocks.block[i]});
    const std::int64_t cropped = blocks.before[i] + blocks.after[i];
    require(cropped <= whole, "the crops take {} from axis {}; expected at most its {}", cropped,
            axis, whole);
    image[axis] = whole - cropped;
  }
  return image;
}

Shape stack_shape(const Blocks& blocks, const Shape& image) {
  Shape stack = image;
  stack[blocks.stack_axis] =
      checked_product({image[blocks.stack_axis], checked_product(blocks.block)});
  for (int i = 0; i < blocks.block.rank(); ++i) {
    const int axis = blocks.first_axis + i;
    const std::int64_t whole = image[axis] + blocks.before[i] + blocks.after[i];
    require(whole % blocks.block[i] == 0,
            "axis {} of {} has extent {}{}; block {} needs a multiple of {}", axis, image, whole,
            whole == image[axis] ? "" : " when padded", blocks.block, blocks.block[i]);
    stack[axis] = whole / blocks.block[i];
  }
  return stack;
}

// `layers` is the image's extent along the stack axis.
Dims index_in_stack(const Blocks& blocks, std::int64_t layers, Dims index) {
  std::int64_t place = 0;
  for (int i = 0; i < blocks.block.rank(); ++i) {
    const std::int64_t position = index[blocks.first_axis + i] + blocks.before[i];
    place = place * blocks.block[i] + position % blocks.block[i];
    index[blocks.first_axis + i] = position / blocks.block[i];
  }
  std::int64_t& layer = index[blocks.stack_axis];
  layer = blocks.stacked_outside ? place * layers + layer : layer * blocks.block.product() + place;
  return index;
}

Dims index_in_image(const Blocks& blocks, std::int64_t layers, Dims index) {
  std::int64_t& layer = index[blocks.stack_axis];
  std::int64_t place = blocks.stacked_outside ? layer / layers : layer % blocks.block.product();
  layer = blocks.stacked_outside ? layer % layers : layer / blocks.block.product();
  for (int i = blocks.block.rank() - 1; i >= 0; --i) {
    std::int64_t& position = index[blocks.first_axis + i];
    position = position * blocks.block[i] + place % blocks.block[i] - blocks.before[i];
    place /= blocks.block[i];
  }
  return index;
}

// Where the uncropped image's positions lie in the stack, for each axis.
std::vector<Track> stack_tracks(const Blocks& blocks, const TensorInfo& stack) {
  std::vector<Track> tracks;
  for (const std::int64_t stride : stack.strides) tracks.push_back({stride});
  const std::int64_t places = blocks.block.product();
  std::int64_t place_stride = stack.strides[blocks.stack_axis];
  if (blocks.stacked_outside) {
    place_stride *= stack.shape[blocks.stack_axis] / places;
  } else {
    tracks[blocks.stack_axis].stride *= places;
  }
  for (int i = blocks.block.rank() - 1; i >= 0; --i) {
    tracks[blocks.first_axis + i].block = blocks.block[i];
    tracks[blocks.first_axis + i].stride_in_block = place_stride;
    place_stride *= blocks.block[i];
  }
  return tracks;
}

}  // namespace

TensorInfo infer_blocks(const Blocks& blocks, Toward direction, const TensorInfo& input) {
  require_at_least(blocks.block, "block", 1);
  require_no_scales_along(input, blocks.stack_axis);
  for (int i = 0; i < blocks.block.rank(); ++i) {
    require_no_scales_along(input, blocks.first_axis + i);
  }
  if (direction == Toward::IMAGE) {
    return {input.type, image_shape(blocks, input.shape), input.quantization};
  }
  TensorInfo stack(input.type, stack_shape(blocks, input.shape), input.quantization);
  if (stack.count() > input.count()) require_one_code(input, 0);
  return stack;
}

void move_blocks(const Blocks& blocks, Toward direction, const TensorView& input,
                 const TensorView& output) {
  gather(input, output, [&](const Dims& index) {
    return direction == Toward::IMAGE
               ? index_in_stack(blocks, output.info.shape[blocks.stack_axis], index)
               : index_in_image(blocks, input.info.shape[blocks.stack_axis], index);
  });
}

CopyPlan lower_blocks(const Blocks& blocks, Toward direction, const TensorInfo& input,
                      const TensorInfo& output) {
  const TensorInfo& image = direction == Toward::IMAGE ? output : input;
  std::vector<Track> tracks = stack_tracks(blocks, direction == Toward::IMAGE ? input : output);
  std::vector<Line> lines;
  for (int axis = 0; axis < image.rank(); ++axis) {
    const int i = axis - blocks.first_axis;
    const bool spatial = i >= 0 && i < blocks.block.rank();
    const std::int64_t before = spatial ? blocks.before[i] : 0;
    const std::int64_t after = spatial ? blocks.after[i] : 0;
    const std::int64_t extent = image.shape[axis];
    if (direction == Toward::IMAGE) {
      tracks[axis].first = before;
      lines.push_back({extent, {image.strides[axis]}, {{{0, extent}, tracks[axis]}}});
    } else {
      const Piece kept{{before, before + extent}, {image.strides[axis], -before}};
      lines.push_back({before + extent + after, tracks[axis], {kept}});
    }
  }
  return plan_of(std::move(lines), output);
}

}  // namespace weft
