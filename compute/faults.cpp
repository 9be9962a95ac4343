#include "compute/faults.hpp"

#include <new>

#include "compute/message.hpp"
#include "compute/printable.hpp"

namespace weft {
namespace {

template <class Kind>
bool is(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

}  // namespace

Error::Error(std::string_view text) : std::runtime_error(printable(text, "\n\t")) {}

void fail_to_allocate(std::size_t bytes) {
  throw OutOfMemoryError(message("out of host memory: cannot allocate {} bytes", bytes));
}

void pass_on_fault(const std::exception& error) {
  if (is<OutOfMemoryError>(error) || is<DeviceLostError>(error) || is<std::bad_alloc>(error)) throw;
}

void fail_within(const std::string& context, const std::exception& cause) {
  const std::string text = context + ": " + cause.what();
  if (is<OutOfMemoryError>(cause)) throw OutOfMemoryError(text);
  if (is<DeviceLostError>(cause)) throw DeviceLostError(text);
  pass_on_fault(cause);
  throw Error(text);
}

}  // namespace weft
