has_importers = (
  cpp.has_header('protozero/pbf_reader.hpp', required: get_option('importers'))
  and cpp.has_header('flatbuffers/flatbuffers.h', required: get_option('importers'))
)
graph_sources += files('imported_model.cpp', 'model_file.cpp')
if not has_importers
  graph_sources += files('absent.cpp')
  subdir_done()
endif

graph_sources += files('load_model.cpp')
subdir('onnx')
subdir('tflite')
subdir('nnfw')
