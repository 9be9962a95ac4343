#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <weft/operator.hpp>

#pragma GCC visibility push(default)
/// The OpenCL target. It works without a graph; `<weft/opencl.hpp>` adds the native handles.
namespace weft::opencl {

/// How a device multiplies small matrices in one instruction.
enum class MatrixUnits : std::uint8_t {
  NONE,      ///< It does not.
  PTX,       ///< With NVIDIA's `mma.sync`, as inline PTX.
  EMULATED,  ///< With a slow model of that in plain OpenCL, for a pose in tests.
};

/// What a device offers. Untuned kernels choose their form from this alone.
struct DeviceInfo {
  std::string name;            ///< Such as "NVIDIA H100 80GB HBM3".
  std::string vendor;          ///< Who made it.
  std::string platform;        ///< The implementation's name.
  std::string driver;          ///< The driver's version.
  std::string extensions;      ///< Names, separated by spaces.
  bool is_cpu;                 ///< Whether it is the host's own processor.
  bool shares_host_memory;     ///< Whether mapping a buffer avoids a copy.
  bool has_local_memory;       ///< Whether local memory is dedicated, and so worth staging in.
  bool divides_exactly;        ///< Whether it offers correctly rounded division.
  MatrixUnits matrix_units;    ///< What products may use besides plain multiply-adds.
  int compute_units;           ///< Cores or multiprocessors.
  int megahertz;               ///< Their highest clock.
  int float_lanes;             ///< The floats in one of its native vectors.
  std::size_t max_work_group;  ///< The most work-items in a group.
  std::size_t local_bytes;     ///< Local memory per group.
  std::size_t max_allocation;  ///< The largest single buffer, in bytes.
  /// Whether float32 may use the matrix units through split operands, which keep about 22 of a
  /// product's 24 bits. It is set for a device that has them; a pose can clear it.
  bool splits_float32 = false;
  bool has_half = false;        ///< Whether kernels can compute in float16, not only store it.
  bool has_byte_dot = false;    ///< Whether one instruction sums four 8-bit products.
  bool has_warpgroups = false;  ///< Whether four warps can share a product (`wgmma`).
};

/// A buffer on a device. Copies share it.
class Memory {
 public:
  /// No buffer.
  Memory() = default;
  /// Shares `handle`, a `cl_mem` of `bytes`.
  Memory(std::shared_ptr<void> handle, std::size_t bytes)
      : handle_(std::move(handle)), bytes_(bytes) {}

  /// Its start.
  Buffer buffer() const { return {handle_.get()}; }
  /// Its size.
  std::size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<void> handle_;
  std::size_t bytes_ = 0;
};

/// When the device ran one command, in nanoseconds of its own clock.
struct Interval {
  std::uint64_t start;  ///< When it began.
  std::uint64_t end;    ///< When it ended.
};

/// An in-order command queue, for one thread at a time. Only `finish` waits; until then, host
/// memory given to a command must stay as it is. Failures throw `Error`.
class Queue {
 public:
  /// Releases the queue.
  virtual ~Queue() = default;
  /// Copies from the host to the device.
  virtual void write(Buffer to, const void* from, std::size_t bytes) = 0;
  /// Copies from the device to the host.
  virtual void read(Buffer from, void* to, std::size_t bytes) = 0;
  /// Lends the host memory of a buffer from `Device::share` to the host, to overwrite or to read.
  virtual void map(const Memory& memory, bool overwrite) = 0;
  /// Ends `map`.
  virtual void unmap(const Memory& memory) = 0;
  /// Waits for every command so far.
  virtual void finish() = 0;
  /// Starts to keep the commands' times. Throws unless the queue was made with profiling.
  virtual void start_timing() = 0;
  /// Waits, stops timing, and gives the times of the commands since `start_timing`.
  virtual std::vector<Interval> stop_timing() = 0;
};

/// One device with its context and its built programs. Safe to use from several threads.
class Device {
 public:
  /// Releases the context.
  virtual ~Device() = default;
  /// What it offers.
  virtual const DeviceInfo& info() const = 0;
  /// A buffer of any content, or a copy of `contents`. Throws if the device has no room.
  virtual Memory allocate(std::size_t bytes, const void* contents = nullptr) const = 0;
  /// A buffer that lives in `host`, which must outlive it.
  virtual Memory share(void* host, std::size_t bytes) const = 0;
  /// The size of the `cl_mem` in `buffer`. Throws if it belongs to another context.
  virtual std::size_t bytes_of(Buffer buffer) const = 0;
  /// A queue; with `profiling` it can time its commands.
  virtual std::unique_ptr<Queue> make_queue(bool profiling = false) const = 0;
  /// The same device and context, treated as `info` describes: to try another device's kernel forms
  /// or lower limits.
  virtual std::shared_ptr<const Device> posing_as(DeviceInfo info) const = 0;
};

/// The devices of all platforms, the best first: discrete GPUs, other GPUs, then CPUs.
std::vector<DeviceInfo> list_devices();

/// Opens a device by its index in `list_devices`, or by part of its name; by default the best.
/// @throws Error if there is no such device, saying what there is or what to install.
std::shared_ptr<const Device> open_device(std::string_view name_or_index = {});

/// The kernel for an operator whose inputs `infer` accepts, or the reason that there is none. The
/// device must outlive the selection and its function.
template <class Op>
Selection select(const Op& op, Signature signature, const Device& device);

/// A function for exactly these tensors. It runs on the device's buffers, in one of its queues.
/// @throws Error if the tensors do not fit the operator, or no kernel takes their types or strides.
template <class Op>
std::unique_ptr<IFunction> make_function(const Op& op, const Signature& signature,
                                         const Device& device) {
  check_outputs(signature, infer(op, signature.inputs));
  return select(op, signature, device).make_exactly(signature);
}

}  // namespace weft::opencl
#pragma GCC visibility pop
