// A fault is a failure of the machine, not of the input: a lack of memory, or a lost device. It
// keeps its type all the way to the caller, and is never taken for a refusal.
#pragma once

#include <cstddef>
#include <exception>
#include <string>

namespace weft {

// Throws `OutOfMemoryError`.
[[noreturn]] void fail_to_allocate(std::size_t bytes);

// For the handler of `error`, if it would otherwise carry on: throws a fault again.
void pass_on_fault(const std::exception& error);

// For the handler of `cause`: throws "<context>: <cause>", as the same fault or else as an `Error`.
[[noreturn]] void fail_within(const std::string& context, const std::exception& cause);

}  // namespace weft
