# Values for routers and analysers. Each namespace has its own baseline and incidents.
# The Secret `kafka-user` holds `password` and `ca.crt`.
image:
  repository: registry.example.com/rootward

analyser: {replicas: 3}
router: {replicas: 2}
secretMounts: [kafka-user]

config:
  scope_label: namespace
  kafka:
    brokers: ["kafka.kafka.svc:9093"]
    topics: [metrics]
    format: prometheus-json
    group: rootward
    routed_topic: rootward.routed
    tls: {ca_file: /run/secrets/kafka-user/ca.crt}
    sasl:
      mechanism: SCRAM-SHA-512
      username: rootward
      password: {file: /run/secrets/kafka-user/password}
  slos:
    - name: errors
      objective: 99.9
      bad: 'http_requests_total{service="web",code=~"5.."}'
      total: 'http_requests_total{service="web"}'
