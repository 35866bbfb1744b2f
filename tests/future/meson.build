# Futures reach the backend only through pools and timers, so few suites need both.
once = {'backends': ['']}
cmocka_suites += {
  'future/costs': once + {'library': faults_dep},
  'future/depth': once,
  'future/endings': {},
  'future/groups': once,
  'future/helping': once,
  'future/inbox': once,
  'future/parallel': once,
  'future/reports': once,
  'future/retry': once,
  'future/steps': once,
  'future/stress': {'slow': true},
  'future/values': once,
}
