foreach suite : ['bounded', 'unbounded', 'stress', 'slab']
  cmocka_suites += {
    'queue' / suite: {'library': rondo_internal_dep, 'backends': [''], 'slow': suite == 'stress'},
  }
endforeach
