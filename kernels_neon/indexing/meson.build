weft_sources += files('blocks.cpp', 'indexing.cpp')
