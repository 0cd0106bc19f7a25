{{- $name := include "diecast.name" . }}
{{- $server := list . "server" }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "diecast.labels" $server | nindent 4 }}
data:
  diecast.toml: |
    {{- include "diecast.toml" . | trim | nindent 4 }}
---
# Gives each server a name of its own. HAProxy checks their health itself.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-servers
  labels: {{- include "diecast.labels" $server | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "diecast.selector" $server | nindent 4 }}
  ports:
    - { name: http, port: 8642, targetPort: http }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "diecast.labels" $server | nindent 4 }}
spec:
  serviceName: {{ $name }}-servers
  replicas: {{ .Values.replicas }}
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: {{- include "diecast.selector" $server | nindent 6 }}
  template:
    metadata:
      labels: {{- include "diecast.labels" $server | nindent 8 }}
      annotations:
        checksum/config: {{ include "diecast.toml" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "diecast.pod" . | nindent 6 }}
      {{- if and .Values.gpu.enabled .Values.gpu.runtimeClassName }}
      runtimeClassName: {{ .Values.gpu.runtimeClassName | quote }}
      {{- end }}
      # After the drain, uploads and API calls get 25 s to finish.
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 30 }}
      securityContext:
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: {{ toJson .Values.layouts.groups }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      affinity: {{ toJson .Values.affinity }}
      {{- $gpuTaint := list (dict "key" .Values.gpu.resource "operator" "Exists" "effect" "NoSchedule") }}
      tolerations: {{ concat .Values.tolerations (.Values.gpu.enabled | ternary $gpuTaint list) | toJson }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "diecast.selector" $server | nindent 14 }}
      containers:
        - name: diecast
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [diecast, serve]
          {{- include "diecast.confinement" . | nindent 10 }}
          # As variables, these also reach the commands of `kubectl exec`.
          env:
            - { name: DIECAST_CONFIG, value: /config/diecast.toml }
            - name: DIECAST_DATABASE
              valueFrom:
                secretKeyRef: { name: {{ .Values.database.secret | quote }}, key: {{ .Values.database.key | quote }} }
            {{- if not (hasKey .Values.settings "threads") }}
            - name: DIECAST_THREADS
              valueFrom:
                resourceFieldRef: { resource: limits.cpu, divisor: "1" }
            {{- end }}
          ports:
            - { name: http, containerPort: 8642 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          {{- $resources := deepCopy .Values.resources }}
          {{- if .Values.gpu.enabled }}
          {{- $resources = merge $resources (dict "limits" (dict .Values.gpu.resource 1)) }}
          {{- end }}
          resources: {{ toJson $resources }}
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
            - { name: secrets, mountPath: /secrets, readOnly: true }
            - { name: layouts, mountPath: /layouts, readOnly: true, subPath: {{ .Values.layouts.subPath | quote }} }
            {{- if .Values.uploads.enabled }}
            - { name: uploads, mountPath: /uploads }
            {{- end }}
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: config
          configMap: { name: {{ $name }} }
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              {{- range $path, $source := dict "proxy" .Values.signIn "metrics" .Values.metrics }}
              {{- if $source.secret }}
              - secret:
                  name: {{ $source.secret | quote }}
                  items: [{ key: {{ $source.key | quote }}, path: {{ $path }} }]
              {{- end }}
              {{- end }}
        # Read-only here too, or fsGroup would change the files' owner.
        - name: layouts
          persistentVolumeClaim: { claimName: {{ .Values.layouts.claim | quote }}, readOnly: true }
        {{- if .Values.uploads.enabled }}
        - name: uploads
          persistentVolumeClaim: { claimName: {{ .Values.uploads.claim | default (printf "%s-uploads" $name) | quote }} }
        {{- end }}
        # Caches, and revocations that wait for PostgreSQL, which has all else that must last.
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
{{- if and .Values.uploads.enabled (not .Values.uploads.claim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}-uploads
  labels: {{- include "diecast.labels" $server | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteMany]
  {{- with .Values.uploads.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ .Values.uploads.size | quote }} }
{{- end }}
