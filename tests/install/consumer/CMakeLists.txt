cmake_minimum_required(VERSION 3.16)
project(consumer C)
find_package(PkgConfig REQUIRED)

function(add_consumer name package)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PkgConfig::${package})
endfunction()

add_consumer(main rondo)
add_consumer(settings rondo-ops)
add_consumer(store rondo-cluster)
