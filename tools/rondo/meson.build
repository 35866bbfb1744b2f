if rondo_ops_dep.found()
  command_settings_dep = declare_dependency(
    sources: 'check.c',
    compile_args: '-DHAS_CHECK',
    dependencies: settings_dep,
  )
else
  command_settings_dep = declare_dependency(sources: '../../lib/ops/settings/duration.c')
endif

command_cluster_dep = declare_dependency()
if rondo_cluster_dep.found()
  command_cluster_dep = declare_dependency(
    sources: files('descendants.c', 'guard.c', 'listing.c', 'lock.c', 'store.c', 'tasks.c'),
    compile_args: '-DHAS_CLUSTER',
    dependencies: cluster_internal_dep,
  )
endif

# It uses the library's internals, so it links it statically.
rondo_command = executable(
  'rondo',
  files('command.c', 'cron.c', 'main.c', 'size.c', 'sizing.c', 'timestamp.c'),
  include_directories: '../../lib/ops',
  dependencies: [
    command_settings_dep,
    command_cluster_dep,
    rondo_internal_dep,
    jemalloc_dep,
    cc.find_library('m'),
  ],
  install: true,
)
install_man('rondo.1')
