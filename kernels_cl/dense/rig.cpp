#include "kernels_cl/dense/rig.hpp"

#include <algorithm>
#include <chrono>
#include <random>

#include "compute/elements.hpp"
#include "compute/footprint.hpp"
#include "compute/relayout.hpp"

namespace weft::opencl::dense {
namespace {

std::span<std::byte> bytes_of(const Tensor& tensor) {
  const Range bytes = footprint(tensor.info);
  return {static_cast<std::byte*>(tensor.data) + bytes.begin,
          static_cast<std::size_t>(bytes.size())};
}

double tolerance_for(DataType type) { return type == DataType::F32 ? 2e-5 : 1e-2; }

}  // namespace

// A prime number of values repeats, which is quick and in step with no axis.
Tensor seeded(const TensorInfo& info, std::uint32_t seed) {
  constexpr std::size_t kPeriod = 4093;
  const std::size_t size = size_of(info.type);
  const double reach = is_float(info.type) ? 1 : size == 1 ? 128 : 1000;
  const double centre = info.type == DataType::U8 ? 128 : 0;
  std::minstd_rand generator(seed + 1);
  std::uniform_real_distribution<double> spread(centre - reach, centre + reach);
  Tensor result = allocate_strided(info);
  const std::span<std::byte> bytes = bytes_of(result);
  const std::size_t period = std::min(kPeriod * size, bytes.size());
  for (std::size_t at = 0; at < period; at += size) {
    store_number(&bytes[at], info.type, spread(generator));
  }
  for (std::size_t at = period; at < bytes.size(); at += period) {
    std::copy_n(bytes.begin(), std::min(period, bytes.size() - at), &bytes[at]);
  }
  return result;
}

Rig::Rig(const Signature& signature, const Device& device, IFunction& standard)
    : device_(device), queue_(device.make_queue()), output_info_(signature.outputs[0]) {
  for (const Operand& input : signature.inputs) {
    inputs_.push_back(input.packed ? Buffer{} : upload(seeded(input, inputs_.size())));
  }
  output_ = upload(allocate_strided(output_info_));
  expected_ = answer_of(standard);
}

bool Rig::is_right(IFunction& function) {
  const Tensor found = answer_of(function);
  return std::ranges::equal(bytes_of(found), bytes_of(expected_)) ||
         (is_float(output_info_.type) &&
          relative_error(found, expected_) <= tolerance_for(output_info_.type));
}

double Rig::seconds(IFunction& function, int runs) {
  if (function.scratch_bytes(1) > scratch_.bytes()) {
    scratch_ = device_.allocate(function.scratch_bytes(1));
  }
  const Invocation call{inputs_, {&output_, 1}, scratch_.buffer(), nullptr, queue_.get()};
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) function.run(call);
  queue_->finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
}

// The output starts as NaN, or it would still hold the answer before.
Tensor Rig::answer_of(IFunction& function) {
  Tensor answer = allocate_strided(output_info_);
  const std::span<std::byte> bytes = bytes_of(answer);
  std::ranges::fill(bytes, std::byte{0xff});
  queue_->write({output_.base}, bytes.data(), bytes.size());
  queue_->finish();
  seconds(function, 1);
  queue_->read({output_.base}, bytes.data(), bytes.size());
  queue_->finish();
  return answer;
}

Buffer Rig::upload(const Tensor& tensor) {
  const std::span<std::byte> bytes = bytes_of(tensor);
  const Memory& memory = memories_.emplace_back(device_.allocate(bytes.size(), bytes.data()));
  return memory.buffer() + -footprint(tensor.info).begin;
}

}  // namespace weft::opencl::dense
