cmocka_suites += {
  'timer/costs': {'library': faults_dep, 'slow': true},
  'timer/pools': {},
  'timer/races': {'slow': true},
  'timer/timers': {'slow': true},
}
