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
endif
