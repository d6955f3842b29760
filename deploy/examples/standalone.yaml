# Values for one agent. Its Secret `rootward` holds ROOTWARD_TOKEN and SLACK_WEBHOOK_URL.
image:
  repository: registry.example.com/rootward

envFrom:
  - secretRef: {name: rootward}

config:
  kafka:
    brokers: ["kafka.kafka.svc:9092"]
    topics: [metrics]
    format: prometheus-json
  slos:
    - name: checkout-latency
      series: 'request_seconds{service="web"}'
      above: 0.3
  http:
    token: {env: ROOTWARD_TOKEN}
    public_url: https://rootward.example.com
  notify:
    slack:
      - url: {env: SLACK_WEBHOOK_URL}
