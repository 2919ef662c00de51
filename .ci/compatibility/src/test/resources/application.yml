server.address: 127.0.0.1
management.endpoints.web.exposure.include: transientretry
transient-retry:
  defaults:
    backoff: { delay: 1ms }
  policies:
    shop: { extends: interactive, max-attempts: 3 }

# Boot would take Apache, which retries by itself, since it is on the class path.
spring.http.client.factory: jdk
spring.http.clients.imperative.factory: jdk
