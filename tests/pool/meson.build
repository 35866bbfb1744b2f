cmocka_suites += {
  'pool/admission': {'slow': true},
  'pool/costs': {'library': faults_dep, 'slow': true},
  'pool/deferred': {'library': rondo_internal_dep},
  'pool/functions': {'library': rondo_internal_dep},
  'pool/options': {},
  'pool/placement': {},
  'pool/policies': {},
  'pool/properties': {'slow': true},
  'pool/reconfigure': {},
  'pool/stats': {},
  'pool/tasks': {},
  'pool/threads': {'library': rondo_internal_dep, 'slow': true},
}
