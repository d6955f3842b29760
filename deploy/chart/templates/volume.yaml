{{- $persistence := .Values.persistence }}
{{- if and $persistence.enabled (not $persistence.existingClaim) (not .Values.config.kafka.group) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "rootward.name" . }}
  labels: {{- include "rootward.labels" . | nindent 4 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $persistence.storageClass }}
  storageClassName: {{ . | quote }}
  {{- end }}
  resources:
    requests: {storage: {{ $persistence.size | quote }}}
{{- end }}
