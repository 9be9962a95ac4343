// How Weft starts threads, so that they stay out of the host program's way.
#pragma once

#include <csignal>
#include <system_error>

#include "compute/message.hpp"
#include "compute/threads/float_mode.hpp"

namespace weft {

// While it lives, this thread blocks the signals that are sent to the process. Those that a thread
// raises itself stay open, for crash handlers, and so does the profilers' tick.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int open : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF}) {
      sigdelset(&blocked, open);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &found_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &found_, nullptr); }

 private:
  sigset_t found_;
};

// Calls `start`, whose threads inherit blocked signals and the default floating-point mode.
template <class Start>
auto starting_threads(const Start& start) {
  const BlockedSignals signals;
  const DefaultFloatMode mode;
  try {
    return start();
  } catch (const std::system_error& error) {
    throw OutOfMemoryError(message("cannot start a thread: {}", error.what()));
  }
}

}  // namespace weft
