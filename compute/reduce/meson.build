weft_sources += files('log_product.cpp', 'loop_nest.cpp', 'recipe.cpp', 'reduce.cpp', 'reference.cpp')
