// What each target's four detection engines are asked to do. Every detection operator is one of
// these plans or a short sequence of them. They are plain data: OpenCL kernels receive them as they
// are, so a change here is also a change to the structs in kernels_cl/detection.
#pragma once

#include <weft/data_type.hpp>

namespace weft::detection {

// How a tensor holds reals: real = (code - zero_point) scale.
struct Storage {
  DataType type = DataType::F32;
  float scale = 1;
  float inverse_scale = 1;
  float zero_point = 0;
};

// Anchors on a grid: box a of cell (y, x) is cells[a] + (x per_column + y per_row), clamped.
// Input: cells [A, 4]. Output: f32 [rows, columns, A, 4].
struct GridPlan {
  std::int32_t rows;
  std::int32_t columns;
  std::int32_t per_cell;
  Storage cells;
  float per_row[4];
  float per_column[4];
  float low;
  float top;
};

// Inputs: boxes [rows, box_pitch], in the last four columns; deltas [images, rows, classes, 4].
// Output: corners, shaped like the deltas.
struct DecodePlan {
  std::int32_t images;
  std::int32_t rows;
  std::int32_t classes;
  std::int32_t box_pitch;
  std::int32_t centered;
  Storage boxes;
  Storage deltas;
  Storage output;
  float inverse_weights[4];
  float box_scale;
  float output_scale;
  float extra_pixel;    // Added to a box's size.
  float dropped_pixel;  // Taken from the second corner.
  float clip;
  float low;
  float top[2];
};

// Turns an element of any type into a key: a signed integer that is greater for a better element.
// Keys have 64 bits for elements of 8 bytes, and otherwise 32. The element fills the key's top
// bytes; a float then goes from sign and magnitude to two's complement.
struct KeyCoding {
  std::int64_t bytes;     // Of an element.
  std::int64_t infinity;  // A float's greatest magnitude; 0 for integers.
  std::int64_t nan;       // What stands in for a greater magnitude.
  std::int64_t flip;      // The bits to invert at the end.
};

// Where the items of a tensor's lists lie, in elements.
struct Steps {
  std::int64_t start;
  std::int64_t outer;
  std::int64_t inner;
  std::int64_t item;

  [[gnu::always_inline]] std::int64_t at(std::int64_t o, std::int64_t i, std::int64_t j) const {
    return start + o * outer + i * inner + j * item;
  }
};

// `outer` x `inner` lists, each of `length` elements to rank.
struct Lists {
  std::int64_t outer;
  std::int64_t inner;
  std::int64_t length;
  Steps steps;
  KeyCoding coding;
};

// Input: the lists. Outputs: values and indices, both laid out by `output`.
struct TopKPlan {
  Lists lists;
  std::int64_t k;
  Steps output;
};

enum class Labels : std::uint8_t { NONE, SEPARATE_BOXES, ONLY_REPORTED };

// Inputs: boxes, scores, labels [images, R, rows_per_box] if any, counts [images] if any.
// Outputs: those of `NonMaxSuppression`, or of `GenerateProposals` if `as_rois`.
struct SuppressionPlan {
  Lists scores;  // Outer is the image, inner the class.
  Steps boxes;
  std::int64_t floor;  // The least key that takes part.
  Storage score_storage;
  Storage box_storage;
  Storage output_storage;
  std::int32_t candidates;  // Per class. None of these three is more than there can be.
  std::int32_t per_class;
  std::int32_t per_image;
  std::int32_t first_class;   // The number that the first list is reported with.
  std::int32_t rows_per_box;  // Further rows report the box's next scores in memory, and labels.
  float iou_threshold;
  float min_size;
  float extra_pixel;
  Labels labels;
  bool has_count;
  bool by_class;
  bool centered;
  bool as_rois;
};

// The constants of the decode step's exponential. Every target does the same unfused float32
// operations with them and so gets the same bits; otherwise a box on the threshold of suppression
// could survive on one target only. With n = round(x / ln 2) and r = x - n ln 2, exp(x) is 2^n
// times a Taylor series in r, within 3 ULP.
inline constexpr float kLeastExponent = -64;
inline constexpr float kGreatestExponent = 88;
inline constexpr float kInverseLn2 = 0x1.715476p0F;
inline constexpr float kLn2High = 0x1.62e4p-1F;
inline constexpr float kLn2Low = 0x1.7f7d1cp-20F;
inline constexpr float kExpSeries[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};

}  // namespace weft::detection
