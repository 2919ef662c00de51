spring.application.name: shop

resilience4j:
  retry:
    configs:
      patient:
        wait-duration: 200ms
        enable-exponential-backoff: true
    instances:
      prices:
        base-config: patient
        maxAttempts: 4 # The bank allows no more.
        retry-exceptions:
          - java.io.IOException
        ignore-exceptions:
          - java.io.FileNotFoundException
