#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include <weft/model.hpp>
#include <weft/profile.hpp>

#pragma GCC visibility push(default)
namespace weft {

class SessionState;

/// A caller's memory, given as a named input or output for one run.
struct Binding {
  std::string_view name;   ///< The model's name for it.
  Buffer buffer;           ///< Its first element.
  TensorInfo info;         ///< Its type, shape and strides; the model knows the quantisation.
  bool on_device = false;  ///< Whether `buffer` is an OpenCL buffer.
  bool shapeless = false;  ///< Whether it is a plain array, which takes the model's shape.

  /// Host memory with any strides.
  Binding(std::string_view name, const TensorView& view)
      : name(name), buffer{view.data}, info(view.info) {}
  /// A plain row-major array, such as a `std::vector<float>`. An input must fill its fixed shape
  /// exactly; an output may be larger than needed.
  template <class Array, class T = typename std::remove_cvref_t<Array>::value_type>
  Binding(std::string_view name, Array&& array)
      : Binding(name, TensorView(array.data(), {static_cast<std::int64_t>(array.size())})) {
    shapeless = true;
  }
  /// Memory in the context's OpenCL device: a `cl_mem` and an offset in bytes.
  Binding(std::string_view name, Buffer device_buffer, TensorInfo info)
      : name(name), buffer(device_buffer), info(std::move(info)), on_device(true) {}
};

/// The bindings of one call: a braced list or a vector, which it does not own.
class Bindings : public std::span<const Binding> {
 public:
  /// None.
  Bindings() = default;
  /// A braced list.
  Bindings(std::initializer_list<Binding> list) : span(list.begin(), list.size()) {}
  /// A vector.
  Bindings(const std::vector<Binding>& list) : span(list) {}
};

/// Runs a model. It owns the working memory and the plans of recent input shapes and layouts; a run
/// of a plan that has run before allocates nothing. Give each thread its own.
class Session {
 public:
  /// Prepares the plan for row-major host tensors of the declared shapes: packs weights and builds
  /// OpenCL programs. `queue` is a queue of your own on the context's device, if you have one.
  explicit Session(const Model& model, std::unique_ptr<opencl::Queue> queue = nullptr);
  /// Takes over `other`.
  Session(Session&& other) noexcept;
  /// Takes over `other`.
  Session& operator=(Session&& other) noexcept;
  /// Waits for any asynchronous run.
  ~Session();

  /// Runs the model and waits. Every input must be bound; outputs that are not go to the session's
  /// memory. On the host, an input may overlap an output.
  /// @throws Error on a name, type or shape that does not fit. The session stays usable.
  void run(Bindings inputs, Bindings outputs = {});
  /// Runs like `run`, but step by step, and times each.
  Profile profile(Bindings inputs, Bindings outputs = {});
  /// Waits for the runs that `opencl::run_async` started, and throws what they threw.
  void wait();

  /// An output of the latest run, with its actual shape. It is valid until the next run; `data` is
  /// null if the output went to an OpenCL buffer. Throws on an unknown name, or before any run.
  TensorView output(std::string_view name) const;
  /// The plan of the latest run, or the prepared one.
  const Plan& plan() const;

 private:
  friend class SessionState;

  std::unique_ptr<SessionState> state_;
};

}  // namespace weft
#pragma GCC visibility pop
