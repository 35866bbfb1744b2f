subdir('common')
subdir('overload')
subdir('cron')

subdir('peers/toolchain')
subdir('pool')
subdir('queue')
subdir('timer')
subdir('peers')
