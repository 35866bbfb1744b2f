durable_dep = declare_dependency(dependencies: [stores_dep, libpq_dep, sqlite_dep])

# One program, so that one server serves them all.
durable_tasks_dep = declare_dependency(
  sources: files('desk.c', 'failures.c', 'format.c', 'outages.c', 'pools.c', 'putting.c'),
  compile_args: '-DFIXTURES="@0@"'.format(meson.current_source_dir()),
  dependencies: durable_dep,
)

durable_node = executable(
  'node',
  'node.c',
  include_directories: test_includes,
  dependencies: [rondo_cluster_dep, libpq_dep, sqlite_dep],
)
durable_proof_dep = declare_dependency(
  compile_args: '-DNODE="@0@"'.format(durable_node.full_path()),
  sources: custom_target(output: 'node.h', command: ['touch', '@OUTPUT@'], depends: durable_node),
  dependencies: durable_dep,
)

cmocka_suites += {
  'cluster/durable/tasks': on_stores + {'library': durable_tasks_dep},
  'cluster/durable/proof': on_stores + {'library': durable_proof_dep, 'slow': true},
}
