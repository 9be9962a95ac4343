#include <map>
#include <mutex>

#include <weft/constant.hpp>

#include "compute/budget.hpp"

namespace weft {

struct Constant::Cache {
  std::mutex mutex;
  std::map<std::string, Form> forms;
};

Constant::Constant(const Tensor& tensor) : info_(tensor.info), cache_(std::make_unique<Cache>()) {
  recipe_ = [this, data = tensor.data, storage = tensor.storage()] {
    return Tensor({data, info_}, storage);
  };
}

Constant::Constant(TensorInfo info, std::function<Tensor()> recipe)
    : info_(std::move(info)), recipe_(std::move(recipe)), cache_(std::make_unique<Cache>()) {}

Constant::~Constant() = default;

Tensor Constant::load() const { return recipe_(); }

std::size_t Constant::packed_bytes() const {
  const std::scoped_lock lock(cache_->mutex);
  std::size_t total = 0;
  for (const auto& [format, form] : cache_->forms) total += form.bytes;
  return total;
}

void Constant::drop_unused_forms() const {
  const std::scoped_lock lock(cache_->mutex);
  std::erase_if(cache_->forms, [](const auto& one) { return one.second.object.use_count() == 1; });
}

std::shared_ptr<const void> Constant::find_or_pack(
    const std::string& format, const std::function<Form(const Tensor&)>& pack) const {
  const std::scoped_lock lock(cache_->mutex);
  auto found = cache_->forms.find(format);
  if (found == cache_->forms.end()) {
    const Tensor tensor = load();
    Form form = pack(tensor);
    spend_memory(form.bytes);
    found = cache_->forms.emplace(format, std::move(form)).first;
    tensor.release_pages();
  }
  return found->second.object;
}

}  // namespace weft
