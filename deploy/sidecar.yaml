# Rootward beside an application, as a native sidecar. Needs Kubernetes 1.29 or later.
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-rootward
data:
  config.yaml: |
    kafka:
      brokers: ["kafka.kafka.svc:9092"]
      topics: [metrics]
      format: prometheus-json
      # One of the application's replicas analyses and alerts, and the others stand by.
      # Each application needs a group of its own.
      group: rootward.shop
    slos:
      - name: checkout-latency
        series: 'request_seconds{service="web"}'
        above: 0.3
    # Refusing series is better than being killed for memory beside the application.
    limits: {series: 10000}
    http:
      listen: "0.0.0.0:9464"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
spec:
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: shop}
  template:
    metadata:
      labels: {app.kubernetes.io/name: shop}
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # No startup probe, which would hold the application back, and no readiness probe,
        # which could take it out of service.
        - name: rootward
          image: registry.example.com/rootward:0.1.0
          restartPolicy: Always
          args: [run, --config, /etc/rootward/config.yaml]
          ports:
            - {name: rootward, containerPort: 9464}
          # /healthz depends on the process alone, never on Kafka.
          livenessProbe:
            httpGet: {path: /healthz, port: 9464}
            initialDelaySeconds: 60
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: 100m, memory: 384Mi}
            limits: {cpu: "1", memory: 768Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: rootward, mountPath: /etc/rootward, readOnly: true}
      containers:
        - name: shop
          image: registry.example.com/shop:1.0.0
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      volumes:
        - name: rootward
          configMap: {name: shop-rootward}
