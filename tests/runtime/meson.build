cmocka_suites += {
  'runtime/exhaustion': {'library': faults_dep, 'slow': true},
  'runtime/extend': {'backends': ['']},
  'runtime/isolation': {},
  'runtime/log': {},
  'runtime/shutdown': {'slow': true},
}
