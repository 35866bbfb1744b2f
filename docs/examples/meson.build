check_example = find_program('check')

foreach name, deps : {'jobs': [], 'signup': []}
  example = executable(name, name + '.c', dependencies: [rondo_dep, jemalloc_dep, deps])
  test(
    'example ' + name,
    check_example,
    args: [example, files(name + '.expected')],
    suite: 'quick',
  )
endforeach
