#include "graph/command/sample_files.hpp"

#include <strings.h>

#include <algorithm>

#include "graph/command/image_input.hpp"
#include "graph/command/inputs.hpp"

namespace weft::command {
namespace {

using Path = std::filesystem::path;

// Labels, notes and hidden files may lie beside the samples.
bool is_sample(const Path& path) {
  const auto is_its_ending = [&](const char* ending) {
    return strcasecmp(path.extension().c_str(), ending) == 0;
  };
  return !path.filename().string().starts_with('.') &&
         std::ranges::any_of(std::array{".npy", ".jpg", ".jpeg", ".png", ".bmp"}, is_its_ending);
}

std::vector<Path> samples_in(const std::string& folder) {
  std::error_code error;
  std::vector<Path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (is_sample(entry.path())) paths.push_back(entry.path());
  }
  require(!error, "cannot list the samples in {}: {}", folder, error.message());
  require(!paths.empty(), "{} has no samples; expected .npy, JPEG, PNG or BMP files", folder);
  std::ranges::sort(paths, {}, [](const Path& path) { return std::pair(path.stem(), path); });
  return paths;
}

void check_partners(const std::vector<Path>& first, const std::vector<Path>& second) {
  const auto [a, b] = std::ranges::mismatch(first, second, {}, &Path::stem, &Path::stem);
  if (a == first.end() && b == second.end()) return;
  const bool is_first_alone = b == second.end() || (a != first.end() && a->stem() < b->stem());
  fail("sample {} has no file of that name in {}", (is_first_alone ? a : b)->string(),
       (is_first_alone ? second : first).front().parent_path().string());
}

}  // namespace

SampleFiles::SampleFiles(const Options& options, const ImportedModel& model)
    : images_(options.image),
      model_(model),
      import_(given_shapes(options)),
      paths_(model.inputs().size()) {
  const std::vector<Port>& ports = model.inputs();
  for (const std::string& text : options.samples) {
    const auto [port, folder] = port_and_path(text, ports, "--samples");
    std::vector<Path>& paths = paths_[&port - ports.data()];
    require(paths.empty(), "input \"{}\" is given twice", port.name);
    paths = samples_in(folder);
  }
  for (std::size_t i = 0; i < ports.size(); ++i) {
    require(!paths_[i].empty(), "input \"{}\" has no samples; expected --samples {}=DIR with {}",
            ports[i].name, ports[i].name, ports[i].info);
    check_partners(paths_.front(), paths_[i]);
  }
  check_image_options(images_, std::ranges::any_of(paths_, [](const std::vector<Path>& paths) {
                        return std::ranges::any_of(paths, is_image_path);
                      }));
}

std::vector<Tensor> SampleFiles::read(std::size_t index) const {
  std::vector<Tensor> sample;
  sample.reserve(paths_.size());
  for (const Port& port : model_.inputs()) {
    sample.push_back(read_file(paths_[sample.size()][index], port, model_, images_, import_));
  }
  return sample;
}

}  // namespace weft::command
