graph_sources += files('neural_operators.cpp', 'operator.cpp', 'shape_operators.cpp', 'tflite_file.cpp')
