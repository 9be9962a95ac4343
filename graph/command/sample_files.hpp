#pragma once

#include <filesystem>

#include <weft/import.hpp>

#include "graph/command/options.hpp"

namespace weft::command {

// The files under the folders of --samples. Those of one path within them, less its ending, make
// one sample.
class SampleFiles {
 public:
  // Throws unless each input has a folder, and all folders have the same names, at least one.
  SampleFiles(const Options& options, const ImportedModel& model);

  std::size_t count() const { return paths_.front().size(); }
  std::string name(std::size_t index) const { return paths_.front()[index]; }
  std::vector<Tensor> read(std::size_t index) const;
  // What --shape says.
  const ImportOptions& import() const { return import_; }

 private:
  const ImageOptions& images_;
  const ImportedModel& model_;
  ImportOptions import_;
  std::vector<std::vector<std::filesystem::path>> paths_;  // By input, and then by sample.
};

}  // namespace weft::command
