# The fuzzers bring their own sanitizers, so one build's run is enough.
if get_option('b_sanitize') == 'none' and rondo_ops_dep.found() and rondo_cluster_dep.found()
  test(
    'fuzz',
    find_program('run'),
    args: meson.project_build_root(),
    depends: compiled_zones,
    suite: 'slow',
    timeout: 900,
  )

  # Built here only so that the linters see them.
  static_library(
    'fuzz_targets',
    files('command.c', 'library.c', 'main.c', 'request.c'),
    include_directories: [test_includes, internal_includes, cluster_includes, ops_includes, '../../tools/rondo'],
    c_args: '-Wno-missing-prototypes', # the fuzzer finds them by name
    dependencies: cmocka_dep,
    override_options: ['b_ndebug=false'],
  )
endif
