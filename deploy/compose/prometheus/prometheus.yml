global:
  scrape_interval: 5s
  evaluation_interval: 15s
rule_files: [/etc/rootward/rules.yaml]
alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]
scrape_configs:
  - job_name: rootward
    static_configs:
      - targets: ["rootward:9464"]
