#include <weft/npy.hpp>

#include "compute/faults.hpp"
#include "compute/files/atomic_file.hpp"
#include "compute/files/npy_format.hpp"
#include "compute/message.hpp"

namespace weft {
namespace {

Tensor as_numpy_holds_it(const TensorView& tensor) {
  if (tensor.info.type != DataType::BF16) return Tensor::copy_of(tensor);
  Tensor widened(TensorInfo{DataType::F32, tensor.info.shape});
  store_reals(to_reals(tensor), widened);
  return widened;
}

// Version 1, padded so that the data starts at a multiple of 64 bytes.
std::string header_for(const TensorInfo& info) {
  std::string extents;
  for (const std::int64_t extent : info.shape) extents += message("{}, ", extent);
  std::string text = message("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}), }}",
                             kNpyTypes.at(static_cast<std::size_t>(info.type)), extents);
  text.append(63 - (kNpyMagic.size() + 4 + text.size()) % 64, ' ').push_back('\n');
  const std::string version_and_size{1, 0, static_cast<char>(text.size() & 0xff),
                                     static_cast<char>(text.size() >> 8)};
  return std::string(kNpyMagic) + version_and_size + text;
}

}  // namespace

void save_npy(const std::string& path, const TensorView& tensor) {
  const Tensor values = as_numpy_holds_it(tensor);
  try {
    AtomicFile file(path);
    file.write(header_for(values.info));
    file.write({static_cast<const char*>(values.data), values.info.bytes()});
    file.commit();
  } catch (const Error& error) {
    fail_within(message("cannot write {}", path), error);
  }
}

}  // namespace weft
