#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <weft/constant.hpp>
#include <weft/function.hpp>
#include <weft/tensor.hpp>

// An operator is a plain struct of parameters, its descriptor. It specialises `describe`, `infer`
// and `reference` below, and `cpu::select` and `opencl::select`. Nothing lists all operators, so a
// static link keeps only those that a program uses.

#pragma GCC visibility push(default)
namespace weft {

/// An input of an operator, with its value if that is known in advance.
struct Operand : TensorInfo {
  std::shared_ptr<const Constant> constant;  ///< Null if the value arrives at run time.
  bool packed = false;  ///< Set by a kernel that keeps its own form and needs no buffer for it.

  /// An input that arrives at run time.
  Operand(TensorInfo info) : TensorInfo(std::move(info)) {}
  /// An input that is known in advance.
  Operand(std::shared_ptr<const Constant> constant)
      : TensorInfo(constant->info()), constant(std::move(constant)) {}
  /// Asks for this input with the strides of `layout`.
  void lay_out_as(const TensorInfo& layout) { strides = layout.strides; }
};

/// The inputs of an operator.
using Operands = std::span<const Operand>;

/// The tensors that a reference reads or writes, with any strides.
using Views = std::span<const TensorView>;

/// How to compute a convolution.
enum class ConvolutionMethod : std::uint8_t {
  AUTOMATIC,  ///< Whichever is estimated to be fastest.
  GEMM,       ///< A matrix product over the windows, in short sums: slower, and it rounds least.
  DIRECT,     ///< A plain sliding window.
  WINOGRAD,   ///< Fewer multiplications, for small filters.
};

/// The narrowest arithmetic that a float32 node may use.
enum class Precision : std::uint8_t {
  F32,   ///< Float32 throughout.
  F16,   ///< Float16 products; short runs of them may be summed in float16, the rest in float32.
  BF16,  ///< Bfloat16 products, summed in float32.
};

/// The tensors that a function is configured for.
struct Signature {
  std::vector<Operand> inputs;      ///< In the operator's order.
  std::vector<TensorInfo> outputs;  ///< As `infer` gives them, with any strides.
  ConvolutionMethod convolution = ConvolutionMethod::AUTOMATIC;  ///< The method asked for or used.
  Precision precision = Precision::F32;  ///< The arithmetic that is allowed, or used.
};

/// A target's answer to "can you run this operator?". Making one reads no data and allocates
/// nothing on a device. A refusal never depends on strides.
struct Selection {
  std::string refusal = {};  ///< Why the target cannot; empty if it can.
  std::string kernel = {};   ///< The kernel's name, for the plan.
  Signature signature = {};  ///< The offered one, with the strides and method it needs.
  /// Builds the function for `signature`: packs weights, compiles programs.
  std::function<std::unique_ptr<IFunction>(const Signature&)> make = {};

  /// Whether the target can run it.
  explicit operator bool() const { return refusal.empty(); }
  /// The function for exactly the tensors of `offered`.
  /// @throws Error with the refusal, or naming the tensor that the kernel needs in another layout.
  std::unique_ptr<IFunction> make_exactly(const Signature& offered) const;
};

/// An operator in words.
struct Description {
  std::string type;             ///< The operator type, as plans and hints spell it: "conv".
  std::string parameters = {};  ///< The parameters worth showing: "stride [2, 2]".
};

/// An output that is only another way to address input 0. An operator that can be one has a member
/// `std::optional<View> view(const TensorInfo& input) const`.
struct View {
  Strides strides;          ///< The output's strides.
  std::int64_t offset = 0;  ///< Elements from the input's first element to the output's.
};

/// Names the operator and its parameters.
template <class Op>
Description describe(const Op& op);

/// Checks the operator against its inputs, and gives its outputs, row-major.
/// @throws Error naming the value found and the value expected.
template <class Op>
std::vector<TensorInfo> infer(const Op& op, Operands inputs);

/// Computes the operator in plain loops, for anything that `infer` accepts.
template <class Op>
void reference(const Op& op, Views inputs, Views outputs);

/// The arithmetic operations of one run, for rates and for placement. By default one per output
/// element; an operator that does much more has a member `double operations(const Signature&)`.
template <class Op>
double operation_count(const Op& op, const Signature& signature) {
  if constexpr (requires { op.operations(signature); }) {
    return op.operations(signature);
  } else {
    return static_cast<double>(signature.outputs.front().count());
  }
}

/// Throws unless the signature's outputs are the `inferred` ones, strides apart.
void check_outputs(const Signature& signature, std::span<const TensorInfo> inferred);

/// A selection that runs `compute` on views of the tensors, whatever their strides.
Selection select_plain_loops(Signature signature, std::function<void(Views, Views)> compute);

}  // namespace weft
#pragma GCC visibility pop
