once = {'backends': ['']}
cmocka_suites += {
  'metrics/exhaustion': once + {'library': faults_dep},
  'metrics/job_alerts': once,
  'metrics/meters': {},
  'metrics/pool_alerts': once,
  'metrics/snapshot': once + {'slow': true},
  'metrics/text': once,
}
