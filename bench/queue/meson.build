foreach name, dep : {'rondo': rondo_internal_dep, 'ck': dependency('ck', required: false)}
  if dep.found()
    race_programs += executable(
      'queue-' + name,
      files(name + '.c', 'polling.c'),
      dependencies: [pool_harness_dep, dep],
      kwargs: race_settings,
    )
  endif
endforeach
