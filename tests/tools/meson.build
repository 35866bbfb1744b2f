# These scripts start the command without an emulator.
if meson.is_cross_build()
  subdir_done()
endif

test(
  'tools/rondo',
  find_program('command'),
  args: [rondo_command, meson.project_version()],
  suite: 'quick',
)

if rondo_ops_dep.found()
  test('tools/sizes', find_program('sizes'), args: rondo_command, suite: 'quick', timeout: 120)
endif

if rondo_cluster_dep.found()
  foreach store, suite : {'sqlite': 'quick', 'redis': 'slow', 'postgresql': 'slow'}
    test(
      'tools/lock ' + store,
      find_program('lock'),
      args: [rondo_command, store],
      suite: suite,
      timeout: 180,
    )
  endforeach

  failer = executable('failer', 'failer.c', dependencies: rondo_cluster_dep)
  foreach store, suite : {'sqlite': 'quick', 'postgresql': 'slow'}
    test(
      'tools/tasks ' + store,
      find_program('tasks'),
      args: [rondo_command, failer, store],
      suite: suite,
      timeout: 180,
    )
  endforeach
endif
