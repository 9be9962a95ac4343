#include "compute/elementwise/typed.hpp"

#include <cmath>

#include "compute/elements.hpp"
#include "tests/support/kernel_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum TypedOp;

constexpr std::initializer_list<DataType> kIntegers{I8, U8, I16, U16, I32, U32, I64, U64};
constexpr std::initializer_list<DataType> kTypes{F32, F16, BF16, I8,  U8,  I16,
                                                 U16, I32, U32,  I64, U64, BOOL};

class TypedTest : public KernelTest {
 protected:
  // The numbers at which functions change their behaviour, as far as `type` holds them, and any
  // others. NaN has no one bit pattern, so it is there only on request.
  Tensor awkward(DataType type, const Shape& shape, bool with_nan = false) {
    std::vector<double> reals{0,    1,    -1,     2,       -2,     3,        7,        -7,
                              8,    31,   32,     63,      64,     65,       0.5,      -0.75,
                              2.5,  255,  256,    -129,    65520,  0x1p31,   -0x1p31,  0x1p32,
                              1e-6, -0.0, 0x1p63, -0x1p63, 0x1p64, INFINITY, -INFINITY};
    if (with_nan) reals.push_back(NAN);
    Tensor tensor = is_float(type) || type == BOOL ? random.tensor({type, shape}, -300, 300)
                                                   : random.bits({type, shape});
    for (std::size_t i = 0; i < reals.size(); ++i) {
      store_number(static_cast<std::byte*>(tensor.data) + i * size_of(type), type, reals[i]);
    }
    return tensor;
  }

  Tensor coins(const TensorInfo& info) {
    Tensor tensor = random.tensor(info);
    for_each_index(info.shape,
                   [&](const Dims& index) { store_real(tensor, index, random.coin()); });
    return tensor;
  }

  // Each pair of function and types is a program on OpenCL, so only some run there.
  bool skips(int one_in) { return on_opencl() && turn_++ % one_in != 0; }

 private:
  int turn_ = 0;
};

TEST_P(TypedTest, IntegerFunctionsAreExactAtEveryEdge) {
  for (int op = static_cast<int>(EQUAL); op < kTypedOpCount; ++op) {
    for (const DataType type : kIntegers) {
      if (skips(13)) continue;
      SCOPED_TRACE(describe(TypedElementwise{static_cast<TypedOp>(op)}).type + to_string(type));
      expect_matches_reference(TypedElementwise{static_cast<TypedOp>(op)},
                               {awkward(type, {37, 1}), awkward(type, {41})}, kExact);
    }
  }
}

TEST_P(TypedTest, ComparesFloats) {
  for (const TypedOp op : {EQUAL, LESS, LESS_EQUAL}) {
    for (const DataType type : {F32, F16, BF16}) {
      if (skips(8)) continue;
      expect_matches_reference(TypedElementwise{op},
                               {awkward(type, {37, 1}, true), awkward(type, {41}, true)}, kExact);
    }
  }
}

TEST_P(TypedTest, CastsAnyTypeToAnyOther) {
  for (const DataType from : kTypes) {
    for (const DataType to : kTypes) {
      if (skips(23) && (from != F32 || to != I64)) continue;
      SCOPED_TRACE(to_string(from) + " to " + to_string(to));
      expect_matches_reference(TypedElementwise{CAST, to}, {awkward(from, {557}, !is_float(to))},
                               kExact);
    }
  }
}

TEST_P(TypedTest, QuantizesAndDequantizesExactly) {
  const Tensor scales = tensor_of({F32, {4, 1}}, {1, 0.1, 3e-4, 0.2});
  for (const DataType codes : {U8, I8, I16, U16, I32}) {
    for (const DataType reals : {F32, F16}) {
      if (skips(9)) continue;
      const Tensor zero_points = random.tensor({codes, {4, 1}}, -100, 100);
      expect_matches_reference(TypedElementwise{QUANTIZE, codes},
                               {awkward(reals, {601}, true), scales, zero_points}, kExact);
      expect_matches_reference(TypedElementwise{DEQUANTIZE, reals},
                               {awkward(codes, {601}), scales, zero_points}, kExact);
    }
  }
}

TEST_P(TypedTest, QuantizesWithOneScaleExactly) {
  for (const DataType codes : {U8, I8}) {
    for (const Tensor& zero_point : {tensor_of({U8, {}}, {255}), tensor_of({I8, {}}, {-128}),
                                     tensor_of({codes, {}}, {3}), tensor_of({I32, {}}, {70000})}) {
      if (skips(9)) continue;
      expect_matches_reference(TypedElementwise{QUANTIZE, codes},
                               {awkward(F32, {601}, true), tensor_of({F32, {}}, {1}), zero_point},
                               kExact);
    }
  }
}

TEST_P(TypedTest, ChoosesAmongAnyShapesAndStrides) {
  for (int trial = 0; trial < 72; ++trial) {
    const int rank = trial % 9;
    const Shape shape = random.shape(rank, trial < 9 ? 0 : 1, rank < 3 ? 90 : rank < 5 ? 9 : 3);
    const auto layout = [&](const TensorInfo& info) {
      return random.coin() ? info : random.layout(info);
    };
    const auto part = [&](DataType type) {
      Shape some = shape;
      for (int axis = random.coin() ? rank : 0; axis < rank; ++axis) {
        if (random.coin()) some[axis] = 1;
      }
      return layout({type, some});
    };
    const DataType type = on_opencl() ? F16 : random.pick({U8, F16, F32, F64});
    expect_matches_reference(TypedElementwise{WHERE},
                             {coins(part(BOOL)), random.bits(part(type)), random.bits(part(type))},
                             kExact, {.output_layout = layout});
  }
}

TEST_P(TypedTest, SharesALargeTensorAmongThreads) {
  const Tensor x = channels_last(random.tensor({F32, {1, 3, 131, 127}}, -20, 20));
  expect_matches_reference(
      TypedElementwise{QUANTIZE, U8},
      {x, random.tensor({F32, {3, 1, 1}}, 0.1, 0.2), tensor_of({U8, {}}, {128})}, kExact,
      {.output_layout = &TensorInfo::channels_last});
}

TEST_P(TypedTest, ReadsLongRowsWhereTheyLie) {
  const Tensor x = random.floats({31, 1301});
  for (const Shape& shape : {Shape{}, Shape{1301}, Shape{31, 1}, x.info.shape}) {
    expect_matches_reference(TypedElementwise{LESS}, {x, random.floats(shape)}, kExact);
  }
}

TEST_P(TypedTest, RefusesToComputeWithDoubles) {
  EXPECT_EQ(select(TypedElementwise{CAST, F64}, {random.floats({2})}).refusal,
            "a tensor has type f64; the kernel takes any other");
}

WEFT_ON_EVERY_TARGET(TypedTest);

}  // namespace
}  // namespace weft::test
