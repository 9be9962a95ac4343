weft_sources += files('formula_source.cpp')
