// Prints why a model cannot be loaded. It must link even without the importers.
#include <cstdio>

#include <weft/weft.hpp>

int main() {
  try {
    weft::save_model("copy.onnx", weft::load_model("net.onnx").graph());
  } catch (const weft::Error& error) {
    std::puts(error.what());
  }
}
