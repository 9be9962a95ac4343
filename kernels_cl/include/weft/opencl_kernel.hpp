#pragma once

#include <array>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include <weft/opencl_target.hpp>

#pragma GCC visibility push(default)
namespace weft::opencl {

/// The text of a program: macro definitions, Weft's `common.cl`, and the given sources in order.
class Program {
 public:
  /// A program of these sources.
  Program(std::initializer_list<std::string_view> sources);

  /// Defines `name`, which may take parameters, as `text`.
  Program& define(std::string_view name, std::string_view text);
  /// Defines `name` as a number.
  Program& define(std::string_view name, std::int64_t value);
  /// Defines `name` as the OpenCL type that stores `type`, and `LOAD_name(pointer, index)` and
  /// `STORE_name(pointer, index, value)`, which convert to and from `float` and do not quantise.
  Program& define_storage(std::string_view name, DataType type);
  /// Asks for correctly rounded division and square roots, where the device offers them.
  Program& divide_exactly();

  /// The whole source.
  std::string text() const;
  /// Whether `divide_exactly` was called.
  bool divides_exactly() const { return divides_exactly_; }

 private:
  std::string definitions_;
  std::string sources_;
  bool divides_exactly_ = false;
};

/// OpenCL C for exactly `value`, in any locale.
std::string float_literal(float value);

/// The work-items of a launch. `items` is rounded up to whole groups, so a kernel checks its
/// bounds.
struct Grid {
  std::array<std::int64_t, 3> items;  ///< Per axis, the fastest first; any zero skips the launch.
  std::array<std::int64_t, 3> group;  ///< The work-group's shape.

  /// One axis.
  static Grid linear(std::int64_t items, std::int64_t group) {
    return {{items, 1, 1}, {group, 1, 1}};
  }
};

/// One kernel of a program, for one thread at a time. A device builds each program only once.
class Kernel {
 public:
  /// Kernel `name` of `program`. Throws with the compiler's log if the program does not build.
  Kernel(const Device& device, const Program& program, const char* name);

  /// The most work-items that a group of this kernel can have.
  std::int64_t max_group() const { return max_group_; }

  /// Enqueues the kernel. A `Buffer` fills the two parameters that `TENSOR(type, name)` declares;
  /// anything else is passed as its bytes.
  template <class... Arguments>
  void launch(const Invocation& call, const Grid& grid, const Arguments&... arguments) {
    unsigned index = 0;
    (set(index, arguments), ...);
    enqueue(call, grid);
  }

 private:
  template <class T>
  void set(unsigned& index, const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
    set_bytes(index++, &value, sizeof value);
  }
  void set(unsigned& index, const Buffer& buffer);
  void set_bytes(unsigned index, const void* value, std::size_t size);
  void enqueue(const Invocation& call, const Grid& grid);

  std::shared_ptr<void> handle_;
  std::int64_t max_group_;
};

/// The constant's values on the device, as `pack` lays them out on the host. They are made once per
/// context and `format`, a name that covers all that the result depends on.
std::shared_ptr<const Memory> upload_packed(const Device& device, const Constant& constant,
                                            const std::string& format,
                                            const std::function<Tensor(const Tensor&)>& pack);

}  // namespace weft::opencl
#pragma GCC visibility pop
