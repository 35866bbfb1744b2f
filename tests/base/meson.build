inside = {'library': rondo_internal_dep, 'backends': ['']}
cmocka_suites += {
  'base/clock': inside,
  'base/cpus': inside,
  'base/histogram': inside,
  'base/memory': inside,
  'base/retry': inside,
}
