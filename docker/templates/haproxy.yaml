{{- $name := include "diecast.name" . }}
{{- $haproxy := list . "haproxy" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-haproxy
  labels: {{- include "diecast.labels" $haproxy | nindent 4 }}
data:
  haproxy.cfg: |
    {{- .Files.Get "haproxy.cfg" | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "diecast.labels" $haproxy | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  selector: {{- include "diecast.selector" $haproxy | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-haproxy
  labels: {{- include "diecast.labels" $haproxy | nindent 4 }}
spec:
  replicas: {{ .Values.haproxy.replicas }}
  selector:
    matchLabels: {{- include "diecast.selector" $haproxy | nindent 6 }}
  template:
    metadata:
      labels: {{- include "diecast.labels" $haproxy | nindent 8 }}
      annotations:
        checksum/config: {{ .Files.Get "haproxy.cfg" | sha256sum | quote }}
    spec:
      {{- include "diecast.pod" . | nindent 6 }}
      securityContext: { runAsUser: 99, runAsGroup: 99 }
      nodeSelector: {{ toJson .Values.haproxy.nodeSelector }}
      tolerations: {{ toJson .Values.haproxy.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "diecast.selector" $haproxy | nindent 14 }}
      containers:
        - name: haproxy
          image: {{ printf "%s:%s" .Values.haproxy.image.repository .Values.haproxy.image.tag | quote }}
          imagePullPolicy: {{ .Values.haproxy.image.pullPolicy }}
          command: [haproxy, -db, -f, /config/haproxy.cfg]
          {{- include "diecast.confinement" . | nindent 10 }}
          env:
            {{- range until (int .Values.replicas) }}
            - name: PROXY_SERVER_{{ add1 . }}
              value: {{ $name }}-{{ . }}.{{ $name }}-servers.{{ $.Release.Namespace }}.svc.{{ $.Values.clusterDomain }}:8642
            {{- end }}
          ports:
            - { name: http, containerPort: 8080 }
            - { name: status, containerPort: 8404 }
          livenessProbe:
            httpGet: { path: /healthz, port: status }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: status }
            periodSeconds: 2
          lifecycle:
            # Time for the Service to stop sending connections here.
            preStop:
              exec: { command: [sleep, "5"] }
          resources: {{ toJson .Values.haproxy.resources }}
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
      volumes:
        - name: config
          configMap: { name: {{ $name }}-haproxy }
