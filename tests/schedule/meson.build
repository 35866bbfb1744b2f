# What runs on the test clock alone does not depend on the backend.
cmocka_suites += {
  'schedule/control': {'slow': true},
  'schedule/exhaustion': {'library': faults_dep},
  'schedule/options': {'backends': ['']},
  'schedule/retry': {'backends': ['']},
  'schedule/runs': {},
  'schedule/shared': {'backends': [''], 'slow': true},
  'schedule/shutdown': {'slow': true},
  'schedule/steps': {'library': rondo_internal_dep, 'slow': true},
  'schedule/triggers': {'backends': [''], 'slow': true},
}
