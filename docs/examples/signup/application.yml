rondo:
  pools:
    mail: # mostly waits, and must not lose a task: when full, the caller sends the mail itself
      core-size: 8
      queue-capacity: 200
    statistics: # may lose a count, but must never slow a sign-up
      core-size: 2
      queue-capacity: 100
      when-full: discard-oldest
  jobs:
    daily-report:
      cron: "0 0 6 * * *"
      zone: Europe/Berlin
  http:
    token: ${SIGNUP_TOKEN:}

spring.task.execution.shutdown.await-termination-period: 10s

management.server.port: ${PORT:8081}
