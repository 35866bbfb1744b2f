cmocka_suites += {
  'reactor/backends': {'library': faults_dep, 'backends': ['io_uring']},
  'reactor/fallback': {'library': faults_dep, 'backends': ['']},
  'reactor/reactor': {'library': faults_dep},
}
