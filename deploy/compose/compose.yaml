# The demo shop through Kafka, with Prometheus, Alertmanager and Grafana. See docs/deploy.md.
name: rootward-demo

x-rootward: &rootward
  build: ../..
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  read_only: true
  depends_on:
    topics: {condition: service_completed_successfully}

x-kafka-image: &kafka-image apache/kafka:4.1.0

services:
  kafka:
    image: *kafka-image
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 30s
      timeout: 30s
      start_period: 2m

  topics:
    image: *kafka-image
    entrypoint: [sh, -ec]
    command:
      - |
        for topic in metrics rootward.verdicts; do
          /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 --create --if-not-exists --topic $$topic
        done
    depends_on:
      kafka: {condition: service_healthy}

  shop:
    <<: *rootward
    command: [demo, --kafka, "kafka:9092", --feed, metrics]

  rootward:
    <<: *rootward
    environment:
      ROOTWARD_TOKEN: ${ROOTWARD_TOKEN:?write a token to .env, as docs/deploy.md shows}
      GRAFANA_URL: http://admin:${ROOTWARD_TOKEN}@grafana:3000
    ports: ["127.0.0.1:9464:9464"]
    volumes:
      - ./rootward:/etc/rootward:ro
      - state:/var/lib/rootward

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - ../chart/files:/etc/rootward:ro

  alertmanager:
    image: prom/alertmanager:v0.28.1
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro

  grafana:
    image: grafana/grafana:12.3.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${ROOTWARD_TOKEN}
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/rootward/dashboard.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ../chart/files:/etc/rootward:ro

volumes:
  state:
