if not rondo_ops_dep.found() or not rondo_cluster_dep.found()
  subdir_done()
endif

calls_harness = static_library(
  'calls-harness',
  files('extras.c', 'futures.c', 'io.c', 'jobs.c', 'main.c', 'pools.c'),
  c_args: '-DRONDO_COMMAND="@0@"'.format(rondo_command.full_path()),
  include_directories: public_includes,
  dependencies: bench_common_dep,
  pic: false,
)

calls = executable(
  'calls',
  link_whole: calls_harness,
  dependencies: [bench_common_dep, rondo_ops_dep, rondo_cluster_dep],
)

# The archive of librondo-ops would bring the shared librondo with it.
calls_static = executable(
  'calls-static',
  objects: ops_libraries.get_shared_lib().extract_all_objects(recursive: true),
  link_whole: [calls_harness, settings_library],
  dependencies: [bench_common_dep, cluster_internal_dep, ops_deps],
)

alias_target('calls', calls, calls_static, rondo_command)
test(
  'calls',
  calls,
  args: ['--small', '--turn=1us'],
  depends: [calls_static, rondo_command],
  suite: 'bench',
  timeout: 120,
)
