#include "benchmarks/support/prepared_case.hpp"

#include "compute/footprint.hpp"
#include "compute/message.hpp"

namespace weft::bench {

PreparedCase::PreparedCase(const Case& benchmark, IThreadPool* threads,
                           const opencl::Device* device)
    : case_(benchmark), device_(device), queue_(device ? device->make_queue(true) : nullptr) {
  Random random;
  inputs_ = case_.inputs(random);
  const Signature offered = case_.op.signature(inputs_, case_.offer);
  selection_ = device ? case_.op.select(offered, *device) : case_.op.select(offered, cpu::Device());
  require(static_cast<bool>(selection_), "the target refused: {}", selection_.refusal);
  const Signature& signature = selection_.signature;
  function_ = selection_.make(signature);

  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    inputs_[i] = laid_out(inputs_[i], signature.inputs[i]);
    input_buffers_.push_back(signature.inputs[i].packed ? Buffer{} : place(inputs_[i]));
  }
  for (const TensorInfo& info : signature.outputs) {
    output_buffers_.push_back(place(outputs_.emplace_back(allocate_strided(info))));
  }
  const std::int64_t scratch_bytes = function_->scratch_bytes(threads ? threads->threads() : 1);
  scratch_ = Tensor(TensorInfo{DataType::U8, {scratch_bytes}});
  call_ = {input_buffers_, output_buffers_, place(scratch_), threads, queue_.get()};
}

Buffer PreparedCase::place(const Tensor& tensor) {
  if (device_ == nullptr) return {tensor.data};
  const std::span<std::byte> bytes = test::footprint_of(tensor);
  device_memory_.push_back(device_->allocate(bytes.size(), bytes.data()));
  return device_memory_.back().buffer() + -footprint(tensor.info).begin;
}

void PreparedCase::check() {
  run();
  const std::vector<Tensor> expected = case_.op.reference(inputs_);
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    if (queue_) {
      const std::span<std::byte> bytes = test::footprint_of(outputs_[i]);
      queue_->read({output_buffers_[i].base}, bytes.data(), bytes.size());
      queue_->finish();
    }
    const double error = relative_error(outputs_[i], expected[i]);
    require(error <= case_.tolerance, "output {} is off by {}", i, error);
  }
}

double PreparedCase::work() const {
  if (counts_operations(case_.bound)) return case_.op.operations(selection_.signature);
  if (case_.bytes > 0) return case_.bytes;
  std::size_t bytes = 0;
  for (const Tensor& input : inputs_) bytes += input.info.bytes();
  if (case_.bound == Bound::COPY) {
    for (const Tensor& output : outputs_) bytes += output.info.bytes();
  }
  return static_cast<double>(bytes);
}

}  // namespace weft::bench
