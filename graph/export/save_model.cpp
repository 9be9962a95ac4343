#include <weft/save.hpp>

#include "compute/faults.hpp"
#include "compute/files/atomic_file.hpp"
#include "compute/message.hpp"
#include "graph/export/encode.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostToCopy = 1 << 20;  // Bytes.

// A tensor that is not row-major is copied, a slice at a time.
void write_elements(AtomicFile& file, const TensorView& tensor) {
  const TensorInfo& info = tensor.info;
  if (info.same_layout(info.row_major())) {
    return file.write({static_cast<const char*>(tensor.data), info.bytes()});
  }
  if (info.bytes() <= kMostToCopy) return write_elements(file, Tensor::copy_of(tensor));
  const TensorInfo slice = TensorInfo(info.type, info.shape.slice(1, info.rank()))
                               .with_strides(info.strides.slice(1, info.rank()));
  const auto step = info.strides[0] * static_cast<std::int64_t>(size_of(info.type));
  for (std::int64_t i = 0; i < info.shape[0]; ++i) {
    write_elements(file, {static_cast<const std::byte*>(tensor.data) + i * step, slice});
  }
}

}  // namespace

void save_model(const std::string& path, const Graph& graph) {
  try {
    const std::vector<onnx::Piece> pieces = onnx::encode(onnx::file_contents(graph));
    AtomicFile file(path);
    for (const auto& [bytes, tensor] : pieces) {
      file.write(bytes);
      if (tensor.data != nullptr) write_elements(file, tensor);
      tensor.release_pages();
    }
    file.commit_to_disk();
  } catch (const Error& error) {
    fail_within(message("cannot save {}", path), error);
  }
}

}  // namespace weft
