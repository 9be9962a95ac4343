has_importers = (
  cpp.has_header('protozero/pbf_reader.hpp', required: get_option('importers'))
  and cpp.has_header('flatbuffers/flatbuffers.h', required: get_option('importers'))
)
if not has_importers
  subdir_done()
endif

graph_sources += files('imported_model.cpp', 'load_model.cpp', 'model_file.cpp')
subdir('onnx')
subdir('tflite')
subdir('nnfw')
