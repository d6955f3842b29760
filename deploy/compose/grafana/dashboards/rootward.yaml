apiVersion: 1
providers:
  - name: rootward
    type: file
    options: {path: /etc/rootward}
