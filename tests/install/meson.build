if get_option('b_sanitize') != 'none' or get_option('b_coverage') or meson.is_cross_build()
  subdir_done()
endif

installed = [rondo_command, rondo_libraries.get_shared_lib(), rondo_libraries.get_static_lib()]
if rondo_ops_dep.found()
  installed += [ops_libraries.get_shared_lib(), ops_libraries.get_static_lib()]
endif
if rondo_cluster_dep.found()
  installed += [cluster_libraries.get_shared_lib(), cluster_libraries.get_static_lib()]
endif

check = find_program('check')
test(
  'installed',
  check,
  args: ['installed', meson.project_build_root()],
  depends: installed,
  suite: 'quick',
  timeout: 120,
)
test('subproject', check, args: 'subproject', suite: 'slow', timeout: 300)
test('archive', check, args: 'archive', suite: 'slow', timeout: 900)

# Built here only so that the linters see them.
executable('consumer', 'consumer/main.c', dependencies: rondo_dep)
executable('host', 'host.c')
if rondo_ops_dep.found()
  executable('settings', 'consumer/settings.c', dependencies: rondo_ops_dep)
endif
if rondo_cluster_dep.found()
  executable('store', 'consumer/store.c', dependencies: rondo_cluster_dep)
endif
