reading_dep = declare_dependency(
  link_with: static_library(
    'settings-support',
    files('reading.c', 'target.c'),
    dependencies: [support_args, settings_dep],
  ),
  compile_args: '-DSAMPLE="@0@/application.yml"'.format(meson.current_source_dir()),
  dependencies: [settings_dep, rondo_dep, rondo_cluster_dep],
)

reading = {'backends': [''], 'library': reading_dep}
cmocka_suites += {
  'ops/settings/layers': reading,
  'ops/settings/properties': reading + {'slow': true},
  'ops/settings/refusals': reading,
  'ops/settings/syntax': reading,
}
if is_variable('client_dep')
  cmocka_suites += {'ops/settings/open': {'backends': [''], 'library': client_dep}}
endif
if is_variable('client_dep') and rondo_cluster_dep.found()
  with_store = declare_dependency(dependencies: [client_dep, rondo_cluster_dep])
  cmocka_suites += {'ops/settings/store': {'backends': [''], 'library': with_store}}
endif
cmocka_suites += {'ops/settings/' + (rondo_cluster_dep.found() ? 'locks' : 'no_locks'): reading}

test('ops/settings/check', find_program('check'), args: rondo_command, suite: 'quick')
