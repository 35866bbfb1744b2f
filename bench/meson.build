subdir('common')
subdir('overload')

subdir('peers/toolchain')
subdir('pool')
subdir('queue')
subdir('timer')
subdir('peers')
