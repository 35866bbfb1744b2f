inside = {'library': rondo_internal_dep, 'backends': ['']}
cmocka_suites += {
  'base/clock': inside,
  'base/cpus': inside,
  'base/histogram': inside,
  'base/memory': inside,
  'base/retry': inside,
  'base/wheel': inside + {'slow': true},
}

if probe_args.length() > 0
  test('base/probes', find_program('probes'), args: rondo_libraries.get_shared_lib(), suite: 'quick')
endif
