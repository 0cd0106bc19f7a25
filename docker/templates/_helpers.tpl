{{/* Short enough for a StatefulSet's revision label, with the longest suffix. */}}
{{- define "diecast.name" -}}
{{- contains "diecast" .Release.Name | ternary .Release.Name (printf "%s-diecast" .Release.Name) | trunc 44 | trimSuffix "-" -}}
{{- end -}}

{{/* These two take (list $ COMPONENT). */}}
{{- define "diecast.selector" -}}
app.kubernetes.io/name: diecast
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "diecast.labels" -}}
{{ include "diecast.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end -}}

{{- define "diecast.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
{{- with .Values.imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- end -}}

{{- define "diecast.confinement" -}}
securityContext:
  runAsNonRoot: true
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: { drop: [ALL] }
  seccompProfile: { type: RuntimeDefault }
{{- end -}}

{{/* JSON's texts, numbers and lists are TOML's too. */}}
{{- define "diecast.toml" -}}
{{- $settings := dict
  "places" (list "/layouts")
  "data" "/data/diecast"
  "listen" "0.0.0.0:8642"
  "plain-http" true
  "public-url" .Values.publicUrl
  "no-link" true
  "log-format" "json"
  "device" (.Values.gpu.enabled | ternary "gpu" "cpu")
  "upload-quota" (.Values.uploads.enabled | ternary .Values.uploads.quotaMB 0)
  "drain" .Values.drainSeconds -}}
{{- if .Values.uploads.enabled }}{{ $_ := set $settings "uploads" "/uploads" }}{{ end -}}
{{- if .Values.signIn.secret }}
  {{- $_ := set $settings "proxy-secret-file" "/secrets/proxy" }}
  {{- $_ := set $settings "grant" .Values.signIn.grants }}
{{- end -}}
{{- if .Values.metrics.secret }}{{ $_ := set $settings "metrics-secret-file" "/secrets/metrics" }}{{ end -}}
{{- range $key, $value := .Values.settings }}{{ $_ := set $settings $key $value }}{{ end -}}
{{- range $key, $value := $settings }}
{{ $key }} = {{ toJson $value }}
{{- end }}
{{- end -}}
