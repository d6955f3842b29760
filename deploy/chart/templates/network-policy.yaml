{{- if .Values.networkPolicy.enabled }}
{{- $egress := .Values.networkPolicy.egress }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "rootward.name" . }}
  labels: {{- include "rootward.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "rootward.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $egress }}, Egress{{ end }}]
  ingress:
    - from: {{- toYaml .Values.networkPolicy.from | nindent 8 }}
      ports:
        - {port: 9464, protocol: TCP}
  {{- if $egress }}
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
    {{- toYaml $egress | nindent 4 }}
  {{- end }}
{{- end }}
