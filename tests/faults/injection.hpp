// Makes the n-th request for a resource fail, for one n after another.
#pragma once

#include <atomic>
#include <functional>
#include <new>

#include <weft/error.hpp>

namespace weft::test {

// Something that Weft asks for, and has to give back. Safe to use from several threads.
struct Resource {
  // Counts a request, and says whether to fail it.
  bool refuses();

  std::atomic<long> held = 0;
  std::atomic<long> requests = 0;
};

extern Resource heap;      // Operator new.
extern Resource mappings;  // mmap.
extern Resource
    opencl_calls;  // Its calls are the requests, and references to its objects are held.

// Whether this thread runs an OpenCL driver's code, whose requests neither count nor fail.
bool is_in_driver();
extern thread_local int driver_calls_open;
inline constexpr const char* kDriverThreadName = "driver";

enum class Outage {
  ONCE,     // One request fails.
  LASTING,  // So do all later ones, until the call has ended.
};

// Runs `scenario` again and again, each time with another of the requests in its `attempt`s
// failing, and checks that nothing leaks. It tries about `trials` of them, evenly spread, or every
// one if WEFT_TEST_EVERY_FAULT is set.
void sweep(Resource& resource, long trials, const std::function<void()>& scenario,
           std::initializer_list<Outage> outages = {Outage::ONCE, Outage::LASTING});

// Requests can fail only while one of these lives.
class Exposure {
 public:
  Exposure();
  Exposure(const Exposure&) = delete;
  Exposure& operator=(const Exposure&) = delete;
  ~Exposure();
};

// Checks that a fault was injected, and that no transfer is in flight; then ends the outage.
void recover();

// Calls `action`, and again if it runs out of memory. Any other exception fails the test.
template <class Action>
auto attempt(const Action& action) {
  try {
    const Exposure exposure;
    return action();
  } catch (const OutOfMemoryError&) {
    recover();
  } catch (const std::bad_alloc&) {
    recover();
  }
  return action();
}

// OpenCL commands on host memory that nobody has waited for.
extern std::atomic<long> transfers_in_flight;

}  // namespace weft::test
