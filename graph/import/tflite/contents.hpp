// The records of a TFLite file.
#pragma once

#include "compute/files/mapped_file.hpp"
#include "graph/import/tflite/table.hpp"

namespace weft::tflite {

// A tensor as the file declares it.
struct TensorRecord {
  std::string name;
  // Its open axes have extent 1. Complex numbers are F32, with a last axis for the two parts.
  TensorInfo info;
  Shape signature;  // Its shape, with -1 for each open axis.
  bool is_complex = false;
  bool is_variable = false;  // The state of a recurrent operator.
};

struct OperatorRecord {
  std::string type;
  std::vector<std::int32_t> inputs;  // -1 for one that is left out.
  std::vector<std::int32_t> outputs;
  Table options;
  std::string_view custom_options;
};

// One subgraph of a file. Members throw where the file is damaged, or a tensor is of a kind that
// Weft lacks.
class Contents {
 public:
  Contents(std::shared_ptr<const MappedFile> file, std::int64_t subgraph);

  const std::shared_ptr<const MappedFile>& file() const { return file_; }
  std::vector<std::int32_t> inputs() const;
  std::vector<std::int32_t> outputs() const;
  std::vector<OperatorRecord> operators() const;

  // Made up if the file has none.
  std::string name(std::int64_t tensor) const;
  TensorRecord tensor(std::int64_t index) const;
  // No tensor unless it is a constant.
  Tensor constant(std::int64_t index) const;

 private:
  std::string_view buffer(std::int64_t index) const;

  std::shared_ptr<const MappedFile> file_;
  Table subgraph_;
  std::vector<Table> codes_;
  std::vector<Table> buffers_;
  std::vector<Table> tensors_;
};

}  // namespace weft::tflite
