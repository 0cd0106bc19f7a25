{{- range list "server" "haproxy" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "diecast.name" $ }}-{{ . }}
  labels: {{- include "diecast.labels" (list $ .) | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "diecast.selector" (list $ .) | nindent 6 }}
{{- end }}
