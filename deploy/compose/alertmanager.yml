# Alerts and verdicts only show in Alertmanager's own pages. Add a receiver to be notified.
route:
  receiver: nobody
  group_by: [alertname, slo]
receivers:
  - name: nobody
