#pragma once

#include <memory>

#include <weft/opencl_target.hpp>

namespace weft::opencl {

namespace dense {
class LayerLog;
}

// The same device, whose products add themselves to `log` as they are made.
std::shared_ptr<const Device> with_log(const Device& device, std::shared_ptr<dense::LayerLog> log);

// Null for any other device.
dense::LayerLog* log_of(const Device& device);

}  // namespace weft::opencl
