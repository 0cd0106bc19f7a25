{{- with .Values.ingress }}
{{- if .enabled }}
{{- $url := urlParse $.Values.publicUrl }}
{{- $name := include "diecast.name" $ }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  labels: {{- include "diecast.labels" (list $ "haproxy") | nindent 4 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if eq $url.scheme "https" }}
  tls:
    - hosts: [{{ lower $url.hostname | quote }}]
      secretName: {{ quote .tlsSecret }}
  {{- end }}
  rules:
    - host: {{ lower $url.hostname | quote }}
      http:
        paths:
          - path: {{ $url.path | trimSuffix "/" | default "/" | quote }}
            pathType: Prefix
            backend:
              service:
                name: {{ .service | default $name | quote }}
                port: { number: {{ empty .service | ternary $.Values.service.port .port }} }
{{- end }}
{{- end }}
