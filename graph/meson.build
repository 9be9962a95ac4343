graph_sources = files(
  'constant_pool.cpp',
  'evaluate_constant.cpp',
  'graph.cpp',
  'graph_context.cpp',
  'graph_state.cpp',
  'hints.cpp',
  'inspect/debug.cpp',
  'inspect/dot.cpp',
  'inspect/json_lines.cpp',
  'inspect/json_string.cpp',
  'inspect/npy_files.cpp',
  'inspect/plan.cpp',
  'inspect/profile.cpp',
  'inspect/report_node.cpp',
  'inspect/table.cpp',
  'inspect/trace.cpp',
  'inspect/verify.cpp',
  'layer.cpp',
  'layer_node.cpp',
  'model.cpp',
  'network.cpp',
  'node.cpp',
  'nodes/composite.cpp',
  'nodes/typed.cpp',
  'passes/cost.cpp',
  'passes/fold_batch_norm.cpp',
  'passes/fuse.cpp',
  'passes/fuse_chains.cpp',
  'passes/fuse_epilogues.cpp',
  'passes/infer_shapes.cpp',
  'passes/place.cpp',
  'passes/place_runs.cpp',
  'passes/prune.cpp',
  'passes/resolve_hints.cpp',
  'passes/specialize.cpp',
  'passes/tap.cpp',
  'plan/constants.cpp',
  'plan/lower.cpp',
  'plan/make_schedule.cpp',
  'plan/plan_memory.cpp',
  'plan/range_allocator.cpp',
  'plan/schedule_builder.cpp',
  'run/executable.cpp',
  'run/ports.cpp',
  'run/session.cpp',
  'run/session_state.cpp',
  'select.cpp',
  'value.cpp',
)
foreach family : families
  graph_sources += files('nodes' / family + '.cpp')
endforeach
if has_opencl
  graph_sources += files('run/run_async.cpp')
endif
subdir('import')

# Almost all of this runs once per plan, so its size matters more than its speed.
weft_parts += static_library(
  'weft_graph',
  graph_sources,
  include_directories: private_includes,
  dependencies: has_opencl ? opencl_dep : [],
  override_options: get_option('optimization') == '3' ? ['optimization=s'] : [],
)
