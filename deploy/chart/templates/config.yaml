# A Secret, because a config may hold a password or a webhook's URL in place.
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "rootward.name" . }}-config
  labels: {{- include "rootward.labels" . | nindent 4 }}
data:
  {{- range $name, $text := include "rootward.files" . | fromYaml }}
  {{ $name | quote }}: {{ $text | b64enc | quote }}
  {{- end }}
