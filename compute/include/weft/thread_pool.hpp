#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#pragma GCC visibility push(default)
namespace weft {

/// A borrowed callable `void(std::int64_t index, int thread)`. It never allocates.
class Task {
 public:
  /// Refers to `body`, which must outlive the task.
  template <class Body>
  Task(const Body& body)
      : body_(&body), call_([](const void* erased, std::int64_t index, int thread) {
          (*static_cast<const Body*>(erased))(index, thread);
        }) {}

  /// Does piece `index` of the work as thread number `thread`.
  void operator()(std::int64_t index, int thread) const { call_(body_, index, thread); }

 private:
  const void* body_;
  void (*call_)(const void*, std::int64_t, int);
};

/// The threads that CPU functions run on. Implement it to lend Weft a pool of your own.
class IThreadPool {
 public:
  /// Ends the threads.
  virtual ~IThreadPool() = default;
  /// How many tasks can run at once. It must not change.
  virtual int threads() const = 0;
  /// Calls `task(index, thread)` for each index below `count`, and returns when all are done. Calls
  /// that overlap get different `thread` numbers below `threads()`. Tasks do not throw. Concurrent
  /// sessions call this concurrently.
  virtual void parallel_for(std::int64_t count, Task task) = 0;
};

/// Weft's own pool. The caller is one of its threads; the others spin briefly, then sleep. A caller
/// that finds the pool busy does its work alone.
/// @param threads how many; 0 means one per core, within the process's CPU quota.
/// @param cores where the workers may run; by default the big cores that this process may use.
/// @throws Error on a negative count, or a core that this process may not use.
std::shared_ptr<IThreadPool> make_thread_pool(int threads = 0, const std::vector<int>& cores = {});

}  // namespace weft
#pragma GCC visibility pop
