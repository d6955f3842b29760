apiVersion: v2
name: rootward
description: A streaming root-cause agent. Metrics from Kafka in, ranked causes out.
type: application
version: 0.1.0
appVersion: 0.1.0
