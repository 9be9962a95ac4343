#include "graph/dequantized.hpp"

namespace weft {
namespace {

// The codes ride in the pointer's deleter, so that kernels see a `Constant` like any other.
struct Source {
  Tensor codes;
  Dequantize dequantize;

  void operator()(const Constant* constant) const { delete constant; }
};

}  // namespace

SharedConstant make_dequantized(Tensor codes, Dequantize dequantize) {
  const TensorInfo reals(DataType::F32, codes.info.shape);
  const auto recipe = [codes, dequantize] { return dequantize(codes); };
  return {new Constant(reals.in_order(codes.info.axis_order()), recipe),
          Source{std::move(codes), dequantize}};
}

const Tensor* codes_of(const SharedConstant& constant) {
  const Source* source = std::get_deleter<Source>(constant);
  return source ? &source->codes : nullptr;
}

SharedConstant with_codes(const SharedConstant& like, Tensor codes) {
  return make_dequantized(std::move(codes), std::get_deleter<Source>(like)->dequantize);
}

SharedConstant fresh_copy(const SharedConstant& constant) {
  const Tensor* codes = codes_of(constant);
  return codes ? with_codes(constant, *codes) : std::make_shared<const Constant>(constant->load());
}

const void* memory_of(const SharedConstant& constant) {
  const Tensor* codes = codes_of(constant);
  return codes ? codes->data : constant->load().data;
}

bool read_alike(const SharedConstant& a, const SharedConstant& b) {
  const Tensor* ours = codes_of(a);
  const Tensor* theirs = codes_of(b);
  if (ours == nullptr || theirs == nullptr) return ours == theirs && a->info() == b->info();
  return ours->info == theirs->info;
}

}  // namespace weft
