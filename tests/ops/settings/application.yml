# 订单服务: most of this file is for other programs.
server:
  port: 8080
info:
  version: @project.version@
app:
  workers: 3
  defaults: &small
    core-size: 1
    queue-capacity: 10
spring:
  application:
    name: orders
  datasource:
    url: jdbc:postgresql://${DB_HOST}/orders
    password: !vault abc
  cloud:
    routes:
      - id: one
        predicates: [Path=/one/**]
  task:
    execution:
      thread-name-prefix: ${spring.application.name}-
      pool:
        core-size: ${WORKERS:${app.workers}}  # 核心线程数
        maxSize: 6
        queue_capacity: 200
        keep-alive: PT0.5S
      shutdown:
        await-termination: true
        await-termination-period: 20s
    scheduling.pool.size: 2
management.endpoints.web.exposure.include: [health, prometheus]
rondo:
  pools:
    mail:
      <<: *small
      queue-capacity: 50
      when-full: reject
  jobs:
    report:
      cron: 0 0 2 * * *
      zone: Europe/Berlin
      pool: mail
---
spring.config.activate.on-profile: prod
rondo.jobs.report.fixed-rate: 5m
