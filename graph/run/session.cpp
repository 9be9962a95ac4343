#include <weft/session.hpp>

#include "graph/run/session_state.hpp"

namespace weft {

Session::Session(const Model& model, std::unique_ptr<opencl::Queue> queue)
    : state_(std::make_unique<SessionState>(model, std::move(queue))) {}

Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

void Session::run(Bindings inputs, Bindings outputs) {
  state_->wait();
  state_->bind(inputs, outputs);
  state_->execute();
}

Profile Session::profile(Bindings inputs, Bindings outputs) {
  state_->wait();
  state_->bind(inputs, outputs);
  Profile profile;
  profile.entries.reserve(state_->current().plan().steps.size());
  state_->finish_queue();
  state_->execute_aside(&profile);
  return profile;
}

void Session::wait() { state_->wait(); }

TensorView Session::output(std::string_view name) const { return state_->output(name); }

const Plan& Session::plan() const { return state_->plan(); }

}  // namespace weft
