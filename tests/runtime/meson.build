cmocka_suites += {
  'runtime/closers': {'backends': ['']},
  'runtime/exhaustion': {'library': faults_dep, 'slow': true},
  'runtime/extend': {'backends': ['']},
  'runtime/fork': {'slow': true},
  'runtime/isolation': {},
  'runtime/last_moment': {'backends': [''], 'slow': true},
  'runtime/log': {},
  'runtime/shutdown': {'slow': true},
  'runtime/signals': {'backends': [''], 'slow': true},
}
