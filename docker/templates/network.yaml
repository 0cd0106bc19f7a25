{{- if .Values.networkPolicy.enabled }}
{{- $server := list . "server" }}
{{- $haproxy := list . "haproxy" }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "diecast.name" . }}-server
  labels: {{- include "diecast.labels" $server | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "diecast.selector" $server | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: 8642 }]
      from:
        - podSelector:
            matchLabels: {{- include "diecast.selector" $haproxy | nindent 14 }}
        {{- with .Values.networkPolicy.metricsFrom }}{{ toYaml . | nindent 8 }}{{ end }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53 }, { port: {{ .Values.database.port }} }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "diecast.name" . }}-haproxy
  labels: {{- include "diecast.labels" $haproxy | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "diecast.selector" $haproxy | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: 8080 }]
      {{- with .Values.networkPolicy.from }}
      from: {{ toJson . }}
      {{- end }}
    {{- with .Values.networkPolicy.metricsFrom }}
    - ports: [{ port: 8404 }]
      from: {{ toJson . }}
    {{- end }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53 }]
    - ports: [{ port: 8642 }]
      to:
        - podSelector:
            matchLabels: {{- include "diecast.selector" $server | nindent 14 }}
{{- end }}
