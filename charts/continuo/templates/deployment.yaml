apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "continuo.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "continuo.labels" . | nindent 4 }}
spec:
  replicas: {{ int .Values.replicas }}
  # Without a surge, it also rolls where the scheduling rules leave no room for a further pod.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels:
      {{- include "continuo.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "continuo.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{- toYaml (dict $field .) | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not .Values.affinity }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "continuo.selector" . | nindent 20 }}
      {{- end }}
      serviceAccountName: {{ include "continuo.name" . }}
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: {{ include "continuo.image" (dict "chart" .Chart "image" .Values.image) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            - name: CONTINUO_SETTINGS
              value: |-
                {{- include "continuo.settings" . | fromYaml | toPrettyJson | nindent 16 }}
            - name: POD_NAME
              valueFrom:
                fieldRef: {apiVersion: v1, fieldPath: metadata.name}
            - name: CONTINUO_LOG_FORMAT
              value: {{ .Values.logs.format }}
            - name: CONTINUO_LOG_LEVEL
              value: {{ .Values.logs.level }}
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.kafka.auth.credentialsSecret }}
            - {name: kafka, mountPath: /etc/continuo/kafka, readOnly: true}
            {{- end }}
            {{- if .Values.kafka.tls.caSecret }}
            - {name: kafka-ca, mountPath: /etc/continuo/kafka-ca, readOnly: true}
            {{- end }}
            {{- if .Values.kafka.tls.clientSecret }}
            - {name: kafka-client, mountPath: /etc/continuo/kafka-client, readOnly: true}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {}
        {{- with .Values.kafka.auth.credentialsSecret }}
        - name: kafka
          secret:
            secretName: {{ quote . }}
            items:
              - {key: username, path: username}
              - {key: password, path: password}
        {{- end }}
        {{- with .Values.kafka.tls.caSecret }}
        - name: kafka-ca
          secret:
            secretName: {{ quote . }}
            items:
              - {key: ca.crt, path: ca.crt}
        {{- end }}
        {{- with .Values.kafka.tls.clientSecret }}
        - name: kafka-client
          secret:
            secretName: {{ quote . }}
        {{- end }}
