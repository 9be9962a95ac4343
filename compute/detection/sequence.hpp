#pragma once

#include <memory>
#include <vector>

#include <weft/function.hpp>
#include <weft/tensor_info.hpp>

namespace weft::detection {

// Cuts a function's scratch into aligned parts.
class ScratchLayout {
 public:
  // The offset of a new part.
  std::ptrdiff_t reserve(std::int64_t bytes);
  std::size_t bytes() const { return bytes_; }

 private:
  std::size_t bytes_ = 0;
};

// Functions of one target that run one after another as a single function. The tensors between
// them lie in its scratch.
class Sequence final : public IFunction {
 public:
  struct Place {
    enum Kind : std::uint8_t { INPUT, OUTPUT, TEMPORARY } kind;
    std::ptrdiff_t at;  // The number of an input or output, or an offset into the scratch.
  };

  static Place input(int number) { return {Place::INPUT, number}; }
  // The sequence's first `count` outputs.
  static std::vector<Place> outputs(std::size_t count);
  Place temporary(const TensorInfo& info);

  void add(std::unique_ptr<IFunction> function, std::vector<Place> inputs,
           const std::vector<Place>& outputs);

  std::size_t scratch_bytes(int threads) const override;
  void run(const Invocation& call) override;

 private:
  struct Step {
    std::unique_ptr<IFunction> function;
    std::size_t input_count;
    std::vector<Place> places;  // Inputs, then outputs.
    std::vector<Buffer> buffers;
  };

  ScratchLayout temporaries_;
  std::vector<Step> steps_;
};

}  // namespace weft::detection
