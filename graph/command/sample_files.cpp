#include "graph/command/sample_files.hpp"

#include <strings.h>

#include <algorithm>
#include <set>

#include "graph/command/image_input.hpp"
#include "graph/command/inputs.hpp"

namespace weft::command {
namespace {

using Path = std::filesystem::path;

bool is_hidden(const Path& path) { return path.filename().string().starts_with('.'); }

// Labels and notes may lie beside the samples.
bool is_sample(const std::filesystem::directory_entry& entry) {
  const auto is_its_ending = [&](const char* ending) {
    return strcasecmp(entry.path().extension().c_str(), ending) == 0;
  };
  return !entry.is_directory() &&
         std::ranges::any_of(std::array{".npy", ".jpg", ".jpeg", ".png", ".bmp"}, is_its_ending);
}

// By their paths within a folder, less the ending.
using Listing = std::set<std::pair<Path, Path>>;

Listing samples_in(const Path& folder) {
  Listing samples;
  try {
    constexpr auto kOptions = std::filesystem::directory_options::follow_directory_symlink;
    for (std::filesystem::recursive_directory_iterator at(folder, kOptions); at != end(at); ++at) {
      const Path& path = at->path();
      if (is_hidden(path)) {
        at.disable_recursion_pending();
      } else if (is_sample(*at)) {
        samples.emplace(path.lexically_relative(folder).replace_extension(), path);
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    fail("cannot list the samples in {}: {}", folder.string(), error.code().message());
  }
  require(!samples.empty(), "{} has no samples; expected .npy, JPEG, PNG or BMP files",
          folder.string());
  return samples;
}

struct Folder {
  std::string path;
  Listing samples;
};

void check_partners(const Folder& first, const Folder& second) {
  constexpr auto kName = &Listing::value_type::first;
  const auto [a, b] = std::ranges::mismatch(first.samples, second.samples, {}, kName, kName);
  const bool has_first = a != first.samples.end();
  const bool has_second = b != second.samples.end();
  if (!has_first && !has_second) return;
  const bool is_first_alone = !has_second || (has_first && a->first < b->first);
  fail("sample {} has no file of that name in {}", (is_first_alone ? a : b)->second.string(),
       (is_first_alone ? second : first).path);
}

}  // namespace

SampleFiles::SampleFiles(const Options& options, const ImportedModel& model)
    : images_(options.image),
      model_(model),
      import_(given_shapes(options)),
      paths_(model.inputs().size()) {
  const std::vector<Port>& ports = model.inputs();
  std::vector<Folder> folders(ports.size());
  for (const std::string& text : options.samples) {
    const auto [port, path] = port_and_path(text, ports, "--samples");
    Folder& folder = folders[&port - ports.data()];
    require(folder.samples.empty(), "input \"{}\" is given twice", port.name);
    folder = {path, samples_in(path)};
  }
  for (std::size_t i = 0; i < ports.size(); ++i) {
    require(!folders[i].samples.empty(),
            "input \"{}\" has no samples; expected --samples {}=DIR with {}", ports[i].name,
            ports[i].name, ports[i].info);
    check_partners(folders.front(), folders[i]);
    for (const auto& [name, path] : folders[i].samples) paths_[i].push_back(path);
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
