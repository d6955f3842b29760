{{- range $component, $suffix := include "rootward.components" . | fromYaml }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "rootward.name" $ }}{{ $suffix }}
  labels: {{- include "rootward.labels" $ | nindent 4 }}
spec:
  selector:
    {{- include "rootward.selector" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $component }}
  ports:
    - {name: http, port: 9464, targetPort: http}
{{- end }}
