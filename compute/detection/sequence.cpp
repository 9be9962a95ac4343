#include "compute/detection/sequence.hpp"

#include <algorithm>
#include <utility>

#include "compute/arithmetic.hpp"
#include "compute/host_memory.hpp"

namespace weft::detection {

std::ptrdiff_t ScratchLayout::reserve(std::int64_t bytes) {
  return std::exchange(bytes_, bytes_ + round_up(bytes, HostMemory::kAlignment));
}

std::vector<Sequence::Place> Sequence::outputs(std::size_t count) {
  std::vector<Place> places;
  while (places.size() < count) places.push_back({Place::OUTPUT, std::ssize(places)});
  return places;
}

Sequence::Place Sequence::temporary(const TensorInfo& info) {
  return {Place::TEMPORARY, temporaries_.reserve(info.bytes())};
}

void Sequence::add(std::unique_ptr<IFunction> function, std::vector<Place> inputs,
                   const std::vector<Place>& outputs) {
  Step step{std::move(function), inputs.size(), std::move(inputs), {}};
  step.places.insert(step.places.end(), outputs.begin(), outputs.end());
  step.buffers.resize(step.places.size());
  steps_.push_back(std::move(step));
}

std::size_t Sequence::scratch_bytes(int threads) const {
  std::size_t most = 0;
  for (const Step& step : steps_) most = std::max(most, step.function->scratch_bytes(threads));
  return temporaries_.bytes() + most;
}

void Sequence::run(const Invocation& call) {
  const auto buffer_at = [&](Place place) {
    if (place.kind == Place::TEMPORARY) return call.scratch + place.at;
    return (place.kind == Place::INPUT ? call.inputs : call.outputs)[place.at];
  };
  for (Step& step : steps_) {
    std::ranges::transform(step.places, step.buffers.begin(), buffer_at);
    const std::span<const Buffer> buffers = step.buffers;
    step.function->run({buffers.first(step.input_count), buffers.subspan(step.input_count),
                        call.scratch + temporaries_.bytes(), call.threads, call.queue});
  }
}

}  // namespace weft::detection
