transient-retry:
  defaults:
    backoff: { delay: 100ms, max-delay: 2s }
  policies:
    inventory:
      max-attempts: 4
      timeout: 5s
      retry-on-status: [429, 5xx]
      # Far below the default of 1000, so that a short outage empties it on the live page.
      budget: { reserve: 100, min-per-second: 1 }
    payments:
      max-attempts: 3
      # This provider answers 503 only to a request that it has not acted on.
      refused-status: [429, 503]
    checkout:
      extends: warehouse
    shipping:
      extends: interactive
      timeout: 5s
      # A quote that is slow is asked for a second time.
      idempotent: true
      on-timeout: abandon
      hedge.after: 500ms
    warehouse:
      backoff: { type: random, delay: 10ms, max-delay: 100ms }
    # Paces the calls that are stored. It never gives up.
    uplink:
      extends: agent
      backoff: { delay: 1s, max-delay: 5s }
    alarms:
      max-attempts: 2
      idempotent: true
      durable: { enabled: true, schedule: uplink }
    telemetry:
      extends: alarms
      max-attempts: 1
      durable: { max-stored: 20, when-full: drop-oldest }

spring:
  application.name: storefront
  main.banner-mode: "off"
  datasource.url: jdbc:h2:file:./target/h2/storefront;DB_CLOSE_ON_EXIT=FALSE
  sql.init.mode: always
  http.clients:
    connect-timeout: 1s
    read-timeout: 2s

# Nothing here asks for a password, so it listens on loopback only.
server.address: 127.0.0.1

management:
  endpoints.web.exposure.include: [health, metrics, prometheus, transientretry, transientretrystore]
  metrics.tags.application: ${spring.application.name}

# The console is for the tour.
logging:
  file.name: target/storefront.log
  threshold.console: error
