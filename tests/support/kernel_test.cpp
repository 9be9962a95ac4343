#include "tests/support/kernel_test.hpp"

#include <algorithm>

#include "compute/elements.hpp"
#include "compute/footprint.hpp"
#include "compute/host_memory.hpp"
#include "compute/message.hpp"
#include "tests/support/guarded_memory.hpp"
#include "tests/support/selections.hpp"

namespace weft::test {
namespace {

// The two ways in which a function is run.
enum class Pass { PLAIN, AWKWARD };

// One tensor of a run, with poison around it and in its gaps.
class Slot {
 public:
  Slot(const TensorInfo& info, Pass pass, const opencl::Device* device)
      : poison_(pass == Pass::PLAIN ? std::byte{0xff} : std::byte{0x5a}),
        margin_(margin_for(info, pass, device)),
        host_(footprint(info).size() + 2 * margin_,
              pass == Pass::PLAIN ? GuardedMemory::Guard::AFTER : GuardedMemory::Guard::BEFORE),
        view_(host_.bytes().data() + margin_ - footprint(info).begin, info),
        device_(device) {
    std::ranges::fill(host_.bytes(), poison_);
  }

  const TensorView& view() const { return view_; }

  Buffer buffer() {
    if (device_ == nullptr) return {view_.data};
    memory_ = device_->allocate(host_.bytes().size(), host_.bytes().data());
    return memory_.buffer() + (static_cast<std::byte*>(view_.data) - host_.bytes().data());
  }

  Tensor take_result(opencl::Queue* queue) {
    if (queue != nullptr) {
      queue->read(memory_.buffer(), host_.bytes().data(), host_.bytes().size());
      queue->finish();
    }
    Tensor result = Tensor::copy_of(view_);
    for_each_index(view_.info.shape, [&](const Dims& index) {
      std::fill_n(address_of(view_, index), size_of(view_.info.type), poison_);
    });
    EXPECT_EQ(std::ranges::count(host_.bytes(), poison_), std::ssize(host_.bytes()))
        << "the kernel wrote outside " << to_string(view_.info);
    return result;
  }

 private:
  static std::size_t margin_for(const TensorInfo& info, Pass pass, const opencl::Device* device) {
    if (device == nullptr) return 0;
    return 256 + (pass == Pass::AWKWARD ? size_of(info.type) : 0);
  }

  std::byte poison_;
  std::size_t margin_;
  GuardedMemory host_;
  TensorView view_;
  const opencl::Device* device_;
  opencl::Memory memory_;
};

// An element that both views repeat along an axis is copied once, so such inputs may be huge.
void copy_distinct(TensorView from, TensorView to) {
  for (int axis = 0; axis < from.info.rank(); ++axis) {
    if (from.info.strides[axis] != 0 || to.info.strides[axis] != 0) continue;
    from.info.shape[axis] = std::min<std::int64_t>(from.info.shape[axis], 1);
  }
  to.info.shape = from.info.shape;
  copy_elements(from, to);
}

std::vector<Tensor> run_pass(IFunction& function, const Signature& signature,
                             const std::vector<Tensor>& inputs, const std::string& target,
                             Pass pass) {
  static const auto three_threads = make_thread_pool(3);
  const auto device = target.starts_with("opencl") ? opencl_device(target) : nullptr;
  const auto queue = device ? device->make_queue() : nullptr;
  IThreadPool* threads = pass == Pass::AWKWARD ? three_threads.get() : nullptr;

  std::vector<Slot> input_slots;
  std::vector<Buffer> input_buffers(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (signature.inputs[i].packed) continue;
    Slot& slot = input_slots.emplace_back(signature.inputs[i], pass, device.get());
    copy_distinct(inputs[i], slot.view());
    input_buffers[i] = slot.buffer();
  }
  std::vector<Slot> output_slots;
  std::vector<Buffer> output_buffers;
  output_buffers.reserve(signature.outputs.size());
  for (const TensorInfo& info : signature.outputs) {
    output_buffers.push_back(output_slots.emplace_back(info, pass, device.get()).buffer());
  }
  const std::int64_t scratch_bytes = function.scratch_bytes(threads ? threads->threads() : 1);
  Slot scratch({DataType::U8, {round_up(scratch_bytes, HostMemory::kAlignment)}}, Pass::PLAIN,
               device.get());

  function.run({input_buffers, output_buffers, scratch.buffer(), threads, queue.get()});

  if (queue) scratch.take_result(queue.get());
  std::vector<Tensor> results;
  results.reserve(output_slots.size());
  for (Slot& slot : output_slots) results.push_back(slot.take_result(queue.get()));
  return results;
}

std::unique_ptr<IFunction> make(const Selection& selection) {
  require(static_cast<bool>(selection), "the target refused: {}", selection.refusal);
  return selection.make(selection.signature);
}

std::string account_of(const AnyOperator& op, const Selection& selection) {
  std::string text =
      message("{}({}) on {}", op.describe().type, op.describe().parameters, selection.kernel);
  for (const TensorInfo& info : selection.signature.inputs) {
    text += message("\n  input {}, strides {}", info, info.strides);
  }
  for (const TensorInfo& info : selection.signature.outputs) {
    text += message("\n  output {}, strides {}", info, info.strides);
  }
  return text;
}

}  // namespace

Selection KernelTest::select(const AnyOperator& op, const std::vector<Tensor>& inputs,
                             const Offer& offer) const {
  const Signature signature = op.signature(inputs, offer);
  return on_opencl() ? op.select(signature, *opencl_device(GetParam()))
                     : op.select(signature, cpu_device(GetParam()));
}

std::vector<Tensor> KernelTest::run(const AnyOperator& op, const std::vector<Tensor>& inputs,
                                    const Offer& offer) const {
  return run_selection(select(op, inputs, offer), inputs, GetParam());
}

void KernelTest::expect_matches_reference(const AnyOperator& op, const std::vector<Tensor>& inputs,
                                          double tolerance, const Offer& offer) const {
  expect_selection_matches(op, select(op, inputs, offer), inputs, tolerance, GetParam());
}

std::vector<Tensor> run_selection(const Selection& selection, const std::vector<Tensor>& inputs,
                                  const std::string& target) {
  return run_pass(*make(selection), selection.signature, inputs, target, Pass::PLAIN);
}

void expect_selection_matches(const AnyOperator& op, const Selection& selection,
                              const std::vector<Tensor>& inputs, double tolerance,
                              const std::string& target) {
  SCOPED_TRACE(account_of(op, selection));
  const std::unique_ptr<IFunction> function = make(selection);
  const std::vector<Tensor> expected = op.reference(inputs);
  for (const Pass pass : {Pass::PLAIN, Pass::AWKWARD}) {
    SCOPED_TRACE(pass == Pass::PLAIN ? "plain pass" : "awkward pass");
    const std::vector<Tensor> found =
        run_pass(*function, selection.signature, inputs, target, pass);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (tolerance == kExact || !is_float(expected[i].info.type)) {
        EXPECT_TRUE(same_bits(found[i], expected[i]))
            << "output " << i << " is off by " << relative_error(found[i], expected[i]);
      } else {
        EXPECT_LE(relative_error(found[i], expected[i]), tolerance) << "output " << i;
      }
    }
  }
}

}  // namespace weft::test
