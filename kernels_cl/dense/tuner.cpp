#include <algorithm>
#include <cmath>
#include <optional>

#include <weft/error.hpp>
#include <weft/opencl_tuner.hpp>

#include "kernels_cl/dense/rig.hpp"
#include "kernels_cl/dense/trial.hpp"
#include "kernels_cl/dense/tuning.hpp"
#include "kernels_cl/runtime/logging_device.hpp"

namespace weft::opencl {
namespace dense {
namespace {

constexpr double kSampleSeconds = 2e-3;  // Long enough for the wait at its end not to matter.
constexpr int kMostRuns = 200;
constexpr std::size_t kFinalists = 4;
constexpr int kFinalRounds = 7;
constexpr double kWorthAChange = 0.97;  // A smaller gain may be noise, and costs another program.

struct Entrant {
  Form form;
  std::unique_ptr<IFunction> function;
  double seconds = INFINITY;
};

// The search for one layer. Heats time each candidate once; then the best few and the default take
// turns, so that all meet the same clocks and the same disturbances.
class Contest {
 public:
  Contest(const Layer& layer, const Device& device)
      : signature_(layer.signature), weights_(own_copy(signature_.inputs[1])), device_(device) {}

  // Gives whether the form ran and was right. The first that runs is the standard for the others.
  bool enter(const Form& form) {
    try {
      if (!passes_trial(form, device_)) return false;
      Entrant entrant{form, make_product(form, weights_, device_)};
      if (!entrant.function) return false;
      if (!rig_) {
        rig_.emplace(signature_, device_, *entrant.function);
      } else if (!rig_->is_right(*entrant.function)) {
        return false;
      }
      entrant.seconds = rig_->seconds(*entrant.function, 1);
      entrant.seconds = std::min(entrant.seconds, sample(entrant));
      entrants_.push_back(std::move(entrant));
    } catch (const DeviceLostError&) {
      throw;
    } catch (const Error&) {
      if (entrants_.empty()) throw;  // Such as a lack of memory for the tensors.
      return false;
    }
    std::ranges::sort(std::span(entrants_).subspan(1), {}, &Entrant::seconds);
    if (entrants_.size() > 1 + kFinalists) entrants_.pop_back();
    return true;
  }

  const Entrant& standard() const { return entrants_.front(); }

  const Entrant& winner() {
    std::vector<std::array<double, kFinalRounds>> times(entrants_.size());
    for (int round = 0; round < kFinalRounds; ++round) {
      for (std::size_t i = 0; i < times.size(); ++i) times[i][round] = sample(entrants_[i]);
    }
    for (std::size_t i = 0; i < times.size(); ++i) {
      std::ranges::sort(times[i]);
      entrants_[i].seconds = times[i][kFinalRounds / 2];
    }
    const Entrant& best = *std::ranges::min_element(entrants_, {}, &Entrant::seconds);
    return best.seconds < kWorthAChange * standard().seconds ? best : standard();
  }

 private:
  // So that the candidates' packed weights do not stay with the model.
  static Operand own_copy(Operand weights) {
    if (weights.constant) weights.constant = std::make_shared<Constant>(weights.constant->load());
    return weights;
  }

  double sample(const Entrant& entrant) {
    const double runs = std::clamp<double>(kSampleSeconds / entrant.seconds, 1, kMostRuns);
    return rig_->seconds(*entrant.function, static_cast<int>(runs));
  }

  const Signature& signature_;
  Operand weights_;
  const Device& device_;
  std::optional<Rig> rig_;
  std::vector<Entrant> entrants_;  // The default, and then the fastest others.
};

TunedLayer tune_layer(const Layer& layer, const Device& device,
                      const std::function<void()>& on_tried) {
  Contest contest(layer, device);
  int tried = 0;
  int rejected = 0;
  for (const Form& form : candidate_forms(layer, device.info())) {
    ++tried;
    if (!contest.enter(form)) ++rejected;
    on_tried();
  }
  const Entrant& winner = contest.winner();
  return {.layer = layer.name,
          .default_kernel = name_of(contest.standard().form),
          .kernel = name_of(winner.form),
          .default_seconds = contest.standard().seconds,
          .seconds = winner.seconds,
          .tried = tried,
          .rejected = rejected,
          .saved = keep_choice(layer, winner.form, device)};
}

}  // namespace
}  // namespace dense

Tuner::Tuner(const Device& device)
    : device_(with_log(device, std::make_shared<dense::LayerLog>())) {}

std::vector<TunedLayer> Tuner::tune(const TuningProgress& progress) {
  std::vector<dense::Layer> layers = log_of(*device_)->take();
  std::ranges::sort(layers, {}, &dense::Layer::name);
  std::size_t done = 0;
  std::size_t total = 0;
  for (const dense::Layer& layer : layers) total += candidate_forms(layer, device_->info()).size();
  const auto on_tried = [&] {
    if (progress) progress(++done, total);
  };
  std::vector<TunedLayer> results;
  results.reserve(layers.size());
  for (const dense::Layer& layer : layers)
    results.push_back(dense::tune_layer(layer, *device_, on_tried));
  return results;
}

}  // namespace weft::opencl
