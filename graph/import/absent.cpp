// Model files, in a build without the importers.
#include <weft/import.hpp>
#include <weft/save.hpp>

#include "compute/message.hpp"

namespace weft {
namespace {

constexpr std::string_view kReason =
    "this build of Weft has no importers; configure it with -Dimporters=enabled";

}  // namespace

ImportedModel load_model(const std::string& path, const Limits& /*limits*/) {
  fail("cannot load {}: {}", path, kReason);
}

void save_model(const std::string& path, const Graph& /*graph*/) {
  fail("cannot save {}: {}", path, kReason);
}

}  // namespace weft
