apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "continuo.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "continuo.labels" . | nindent 4 }}
spec:
  # There is no leader election, so the old pod ends before the new one starts. Pipelines run on meanwhile.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      {{- include "continuo.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "continuo.labels" . | nindent 8 }}
    spec:
      serviceAccountName: {{ include "continuo.name" . }}
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          env:
            - name: CONTINUO_SETTINGS
              value: {{ include "continuo.settings" . | fromYaml | toJson | quote }}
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
