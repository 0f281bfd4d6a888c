# Generated from the Java types in crds/. To update: ./mvnw -pl crds test -Dregenerate
# {{- if .Values.installCrds }}
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "cdcsinks.continuo.dev"
  annotations:
    helm.sh/resource-policy: "keep"
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: "continuo.dev"
  names:
    kind: "CdcSink"
    categories:
    - "continuo"
    plural: "cdcsinks"
    singular: "cdcsink"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.source"
      name: "Source"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: "Ready"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: "State"
      priority: 0
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Continuous\")].status"
      name: "Continuous"
      priority: 0
      type: "string"
    - jsonPath: ".status.lag"
      name: "Lag"
      priority: 0
      type: "string"
    - jsonPath: ".status.rowsWritten"
      name: "Rows"
      priority: 0
      type: "integer"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      priority: 0
      type: "date"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].message"
      name: "Message"
      priority: 1
      type: "string"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              amqp:
                description: "An event broker that speaks AMQP 1.0."
                properties:
                  address:
                    description: "Where each change goes. {schema}, {table} and {operation}\
                      \ are filled in. The default is {schema}.{table}."
                    maxLength: 255
                    minLength: 1
                    type: "string"
                  addressType:
                    default: "Queue"
                    description: "What the worker asks the addresses to be. A topic\
                      \ keeps a message only for the subscriptions that it has then."
                    enum:
                    - "Queue"
                    - "Topic"
                    type: "string"
                  addresses:
                    additionalProperties:
                      type: "string"
                    description: "Another address for some tables, by their names."
                    maxProperties: 1000
                    type: "object"
                  credentialsKeys:
                    default: {}
                    description: "The keys to read in credentialsSecret."
                    properties:
                      password:
                        default: "password"
                        description: "The key that holds the password."
                        maxLength: 253
                        pattern: "^[A-Za-z0-9._-]+$"
                        type: "string"
                      username:
                        default: "username"
                        description: "The key that holds the user name."
                        maxLength: 253
                        pattern: "^[A-Za-z0-9._-]+$"
                        type: "string"
                    type: "object"
                  credentialsSecret:
                    description: "A Secret of this namespace, for a SASL login. Without\
                      \ it the worker is anonymous, or known by its certificate."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  hosts:
                    description: "One broker and its standbys, each host or host:port.\
                      \ The port is 5672, or 5671 with TLS. The worker uses the first\
                      \ that lets it in."
                    items:
                      maxLength: 260
                      pattern: "^([A-Za-z0-9_.-]+|\\[[0-9a-fA-F:.]+\\])(:[0-9]{1,5})?$"
                      type: "string"
                    maxItems: 16
                    minItems: 1
                    type: "array"
                  maxMessageSize:
                    description: "A record whose key and value are larger, in Ki or\
                      \ Mi up to 512Mi, is a bad record and is never sent. The default\
                      \ leaves it to the broker."
                    maxLength: 8
                    pattern: "^[1-9][0-9]{0,5}(Ki|Mi)$"
                    type: "string"
                  tls:
                    default: {}
                    description: "TLS to the broker."
                    properties:
                      caSecret:
                        description: "A Secret whose key ca.crt holds the authorities\
                          \ to trust. The default is the JRE's."
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: "string"
                      clientSecret:
                        description: "A Secret with a client certificate in tls.crt\
                          \ and tls.key, and in key.password the password of an encrypted\
                          \ key."
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: "string"
                      mode:
                        default: "disable"
                        description: "disable, require, verify-ca or verify-full,\
                          \ with the meanings of libpq's sslmode."
                        maxLength: 11
                        pattern: "^(disable|require|verify-ca|verify-full)$"
                        type: "string"
                    type: "object"
                    x-kubernetes-validations:
                    - message: "mode disable takes no caSecret or clientSecret"
                      rule: "!has(self.mode) || self.mode != 'disable' || !has(self.caSecret)\
                        \ && !has(self.clientSecret)"
                    - message: "mode verify-ca needs a caSecret: any public certificate\
                        \ would pass otherwise"
                      rule: "!has(self.mode) || self.mode != 'verify-ca' || has(self.caSecret)"
                required:
                - "hosts"
                type: "object"
              createIndexes:
                default: false
                description: "After a one-off copy is loaded, makes the source's secondary\
                  \ indexes."
                type: "boolean"
              createTables:
                default: true
                description: "Makes and alters the target tables. Without it, a table\
                  \ that does not fit halts and gives the SQL."
                type: "boolean"
              deletes:
                default: "Hard"
                description: "Hard removes the row. Soft keeps its values and sets\
                  \ _continuo_deleted. Ignore leaves it as it is."
                enum:
                - "Hard"
                - "Ignore"
                - "Soft"
                type: "string"
              metadataColumns:
                default: false
                description: "Adds columns for source time, processing time, operation,\
                  \ deleted, partition and offset."
                type: "boolean"
              mysql:
                description: "A MySQL or MariaDB destination."
                properties:
                  credentialsKeys:
                    default: {}
                    description: "The keys to read in credentialsSecret."
                    properties:
                      password:
                        default: "password"
                        description: "The key that holds the password."
                        maxLength: 253
                        pattern: "^[A-Za-z0-9._-]+$"
                        type: "string"
                      username:
                        default: "username"
                        description: "The key that holds the user name."
                        maxLength: 253
                        pattern: "^[A-Za-z0-9._-]+$"
                        type: "string"
                    type: "object"
                  credentialsSecret:
                    description: "A Secret of this namespace, for a user that may\
                      \ create and write the tables."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  database:
                    description: "The database for the sink's offsets, and for each\
                      \ table whose target names no other."
                    maxLength: 64
                    minLength: 1
                    type: "string"
                  hosts:
                    description: "Each is host or host:port. The worker uses the one\
                      \ that takes writes."
                    items:
                      maxLength: 260
                      pattern: "^([A-Za-z0-9_.-]+|\\[[0-9a-fA-F:.]+\\])(:[0-9]{1,5})?$"
                      type: "string"
                    maxItems: 16
                    minItems: 1
                    type: "array"
                  tls:
                    default: {}
                    description: "TLS to the destination."
                    properties:
                      caSecret:
                        description: "A Secret whose key ca.crt holds the authorities\
                          \ to trust. The default is the JRE's."
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: "string"
                      clientSecret:
                        description: "A Secret with a client certificate in tls.crt\
                          \ and tls.key, and in key.password the password of an encrypted\
                          \ key. credentialsSecret may then lack a password."
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: "string"
                      mode:
                        default: "prefer"
                        description: "As libpq's sslmode: disable, allow, prefer,\
                          \ require, verify-ca or verify-full."
                        maxLength: 11
                        pattern: "^(disable|allow|prefer|require|verify-ca|verify-full)$"
                        type: "string"
                    type: "object"
                    x-kubernetes-validations:
                    - message: "mode disable takes no caSecret or clientSecret"
                      rule: "!has(self.mode) || self.mode != 'disable' || !has(self.caSecret)\
                        \ && !has(self.clientSecret)"
                    - message: "mode verify-ca needs a caSecret: any public certificate\
                        \ would pass otherwise"
                      rule: "!has(self.mode) || self.mode != 'verify-ca' || has(self.caSecret)"
                required:
                - "credentialsSecret"
                - "database"
                - "hosts"
                type: "object"
              onBadRecord:
                default: "Halt"
                description: "Halt stops the record's partition. DeadLetter sends\
                  \ the record to a topic with its cause, and goes on."
                enum:
                - "DeadLetter"
                - "Halt"
                type: "string"
              postgres:
                description: "A PostgreSQL destination. Give exactly one destination.\
                  \ Its kind cannot be changed."
                properties:
                  credentialsKeys:
                    default: {}
                    description: "The keys to read in credentialsSecret."
                    properties:
                      password:
                        default: "password"
                        description: "The key that holds the password."
                        maxLength: 253
                        pattern: "^[A-Za-z0-9._-]+$"
                        type: "string"
                      username:
                        default: "username"
                        description: "The key that holds the user name."
                        maxLength: 253
                        pattern: "^[A-Za-z0-9._-]+$"
                        type: "string"
                    type: "object"
                  credentialsSecret:
                    description: "A Secret of this namespace, for a role that may\
                      \ create and write the tables."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  database:
                    description: "The database's name."
                    maxLength: 63
                    minLength: 1
                    type: "string"
                  hosts:
                    description: "Each is host or host:port. The worker uses the one\
                      \ that is the primary."
                    items:
                      maxLength: 260
                      pattern: "^([A-Za-z0-9_.-]+|\\[[0-9a-fA-F:.]+\\])(:[0-9]{1,5})?$"
                      type: "string"
                    maxItems: 16
                    minItems: 1
                    type: "array"
                  schema:
                    description: "The schema to write to, without quotes. The default\
                      \ is each table's schema in the source."
                    maxLength: 63
                    minLength: 1
                    type: "string"
                  tls:
                    default: {}
                    description: "TLS to the database."
                    properties:
                      caSecret:
                        description: "A Secret whose key ca.crt holds the authorities\
                          \ to trust. The default is the JRE's."
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: "string"
                      clientSecret:
                        description: "A Secret with a client certificate in tls.crt\
                          \ and tls.key, and in key.password the password of an encrypted\
                          \ key. credentialsSecret may then lack a password."
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: "string"
                      mode:
                        default: "prefer"
                        description: "As libpq's sslmode: disable, allow, prefer,\
                          \ require, verify-ca or verify-full."
                        maxLength: 11
                        pattern: "^(disable|allow|prefer|require|verify-ca|verify-full)$"
                        type: "string"
                    type: "object"
                    x-kubernetes-validations:
                    - message: "mode disable takes no caSecret or clientSecret"
                      rule: "!has(self.mode) || self.mode != 'disable' || !has(self.caSecret)\
                        \ && !has(self.clientSecret)"
                    - message: "mode verify-ca needs a caSecret: any public certificate\
                        \ would pass otherwise"
                      rule: "!has(self.mode) || self.mode != 'verify-ca' || has(self.caSecret)"
                required:
                - "credentialsSecret"
                - "database"
                - "hosts"
                type: "object"
              redis:
                description: "A Redis destination."
                properties:
                  allowEviction:
                    default: false
                    description: "Writes to a Redis whose maxmemory-policy can evict\
                      \ the sink's keys."
                    type: "boolean"
                  batchSize:
                    default: 2000
                    description: "The most records in one atomic write, during which\
                      \ Redis serves nobody else."
                    maximum: 25000.0
                    minimum: 1.0
                    type: "integer"
                  credentialsKeys:
                    default: {}
                    description: "The keys to read in credentialsSecret."
                    properties:
                      password:
                        default: "password"
                        description: "The key that holds the password."
                        maxLength: 253
                        pattern: "^[A-Za-z0-9._-]+$"
                        type: "string"
                      username:
                        default: "username"
                        description: "The key that holds the user name."
                        maxLength: 253
                        pattern: "^[A-Za-z0-9._-]+$"
                        type: "string"
                    type: "object"
                  credentialsSecret:
                    description: "A Secret of this namespace, for an ACL user. With\
                      \ requirepass, the user's name is `default`. Leave it out where\
                      \ the server asks for no login."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  database:
                    default: 0
                    description: "The database's number."
                    maximum: 2.147483647E9
                    minimum: 0.0
                    type: "integer"
                  hosts:
                    description: "Each is host or host:port: a primary and its replicas,\
                      \ or some nodes of a Redis Cluster."
                    items:
                      maxLength: 260
                      pattern: "^([A-Za-z0-9_.-]+|\\[[0-9a-fA-F:.]+\\])(:[0-9]{1,5})?$"
                      type: "string"
                    maxItems: 16
                    minItems: 1
                    type: "array"
                  key:
                    description: "A template of `${schema}`, `${table}`, `${key}`\
                      \ and columns such as `${id}`. The default is `${schema}.${table}`,\
                      \ and for String and Hash `${schema}.${table}:${key}`."
                    maxLength: 256
                    minLength: 1
                    type: "string"
                  member:
                    description: "For SortedSet, the member's template. The default\
                      \ is `${key}`."
                    maxLength: 256
                    minLength: 1
                    type: "string"
                  multiExec:
                    description: "true writes with MULTI and EXEC, and false with\
                      \ a Lua script. The default is true, except in a Redis Cluster,\
                      \ which takes only the script."
                    type: "boolean"
                  overrides:
                    description: "Tables that are written in another way. One of another\
                      \ type takes only ttl from the fields above."
                    items:
                      properties:
                        key:
                          description: "As redis.key."
                          maxLength: 256
                          minLength: 1
                          type: "string"
                        member:
                          description: "As redis.member."
                          maxLength: 256
                          minLength: 1
                          type: "string"
                        push:
                          description: "As redis.push."
                          enum:
                          - "Left"
                          - "Right"
                          type: "string"
                        score:
                          description: "As redis.score."
                          maxLength: 256
                          minLength: 1
                          type: "string"
                        table:
                          description: "A table that the sink applies, by its name\
                            \ in the source."
                          maxLength: 260
                          pattern: "^(([^.\"*\\s]+|\"([^\"]|\"\")+\")\\.)?([^.\"*\\\
                            s]+|\"([^\"]|\"\")+\")$"
                          type: "string"
                        ttl:
                          description: "As redis.ttl."
                          pattern: "^[1-9][0-9]{0,4}[smhd]$"
                          type: "string"
                        type:
                          description: "As redis.type."
                          enum:
                          - "Hash"
                          - "List"
                          - "SortedSet"
                          - "Stream"
                          - "String"
                          type: "string"
                      required:
                      - "table"
                      type: "object"
                    maxItems: 1000
                    minItems: 1
                    type: "array"
                  push:
                    description: "For List, the end that gets new entries. The default\
                      \ is Right."
                    enum:
                    - "Left"
                    - "Right"
                    type: "string"
                  score:
                    description: "For SortedSet, the column that gives the score:\
                      \ a number, a date or a timestamp."
                    maxLength: 256
                    minLength: 1
                    type: "string"
                  tls:
                    default: {}
                    description: "TLS to the destination."
                    properties:
                      caSecret:
                        description: "A Secret whose key ca.crt holds the authorities\
                          \ to trust. The default is the JRE's."
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: "string"
                      clientSecret:
                        description: "A Secret with a client certificate in tls.crt\
                          \ and tls.key, and in key.password the password of an encrypted\
                          \ key."
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: "string"
                      mode:
                        default: "disable"
                        description: "disable, require, verify-ca or verify-full,\
                          \ with the meanings of libpq's sslmode."
                        maxLength: 11
                        pattern: "^(disable|require|verify-ca|verify-full)$"
                        type: "string"
                    type: "object"
                    x-kubernetes-validations:
                    - message: "mode disable takes no caSecret or clientSecret"
                      rule: "!has(self.mode) || self.mode != 'disable' || !has(self.caSecret)\
                        \ && !has(self.clientSecret)"
                    - message: "mode verify-ca needs a caSecret: any public certificate\
                        \ would pass otherwise"
                      rule: "!has(self.mode) || self.mode != 'verify-ca' || has(self.caSecret)"
                  ttl:
                    description: "How long a key lives after its last write, in s,\
                      \ m, h or d. The default is for ever."
                    pattern: "^[1-9][0-9]{0,4}[smhd]$"
                    type: "string"
                  type:
                    default: "Hash"
                    description: "String, Hash and SortedSet hold each row as it is\
                      \ now. List and Stream get an entry for each change."
                    enum:
                    - "Hash"
                    - "List"
                    - "SortedSet"
                    - "Stream"
                    - "String"
                    type: "string"
                required:
                - "hosts"
                type: "object"
              replicas:
                default: 1
                description: "Workers that share the topics' partitions."
                maximum: 64.0
                minimum: 0.0
                type: "integer"
              source:
                description: "A CdcSource of this namespace, or namespace/name of\
                  \ one that is shared with it. Cannot be changed."
                maxLength: 114
                pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                type: "string"
              suspend:
                default: false
                description: "Stops the writes. Resume within the source's topics.history."
                type: "boolean"
              tables:
                description: "The tables to apply. The default is all of the source's."
                items:
                  properties:
                    columnTypes:
                      additionalProperties:
                        type: "string"
                      description: "A type in the destination for some columns, by\
                        \ their names."
                      maxProperties: 1600
                      type: "object"
                    name:
                      description: "A table of the source."
                      maxLength: 260
                      pattern: "^(([^.\"*\\s]+|\"([^\"]|\"\")+\")\\.)?([^.\"*\\s]+|\"\
                        ([^\"]|\"\")+\")$"
                      type: "string"
                    target:
                      description: "The table in the destination, as table or schema.table.\
                        \ The default is the same name."
                      maxLength: 260
                      pattern: "^(([^.\"*\\s]+|\"([^\"]|\"\")+\")\\.)?([^.\"*\\s]+|\"\
                        ([^\"]|\"\")+\")$"
                      type: "string"
                  required:
                  - "name"
                  type: "object"
                maxItems: 1000
                minItems: 1
                type: "array"
                x-kubernetes-list-type: "map"
                x-kubernetes-list-map-keys:
                - "name"
              worker:
                default: {}
                description: "The workers' pods."
                properties:
                  annotations:
                    additionalProperties:
                      type: "string"
                    description: "Annotations for the pods."
                    maxProperties: 64
                    type: "object"
                  kafkaSecret:
                    description: "A Secret for a Kafka user, in place of one that\
                      \ the operator makes: the keys username and password, or for\
                      \ mutual TLS tls.crt and tls.key. Grant it what status.requiredAcls\
                      \ lists."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  labels:
                    additionalProperties:
                      type: "string"
                    description: "Labels for the pods."
                    maxProperties: 64
                    type: "object"
                  resources:
                    description: "CPU and memory. The default is a request of 100m\
                      \ CPU and a limit of 512Mi memory."
                    properties:
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: "integer"
                          - type: "string"
                          x-kubernetes-int-or-string: true
                          pattern: "^[0-9]+(\\.[0-9]+)?([KMGTPE]i|[mkMGTPE])?$"
                        description: "As in a container."
                        type: "object"
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: "integer"
                          - type: "string"
                          x-kubernetes-int-or-string: true
                          pattern: "^[0-9]+(\\.[0-9]+)?([KMGTPE]i|[mkMGTPE])?$"
                        description: "As in a container."
                        type: "object"
                    type: "object"
                  scheduling:
                    description: "Where the pods run."
                    properties:
                      affinity:
                        description: "As in a pod."
                        properties:
                          nodeAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    preference:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: "string"
                                              operator:
                                                type: "string"
                                              values:
                                                items:
                                                  type: "string"
                                                type: "array"
                                            type: "object"
                                          type: "array"
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: "string"
                                              operator:
                                                type: "string"
                                              values:
                                                items:
                                                  type: "string"
                                                type: "array"
                                            type: "object"
                                          type: "array"
                                      type: "object"
                                    weight:
                                      type: "integer"
                                      minimum: 0
                                      maximum: 2147483647
                                  type: "object"
                                type: "array"
                              requiredDuringSchedulingIgnoredDuringExecution:
                                properties:
                                  nodeSelectorTerms:
                                    items:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: "string"
                                              operator:
                                                type: "string"
                                              values:
                                                items:
                                                  type: "string"
                                                type: "array"
                                            type: "object"
                                          type: "array"
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: "string"
                                              operator:
                                                type: "string"
                                              values:
                                                items:
                                                  type: "string"
                                                type: "array"
                                            type: "object"
                                          type: "array"
                                      type: "object"
                                    type: "array"
                                type: "object"
                            type: "object"
                          podAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: "string"
                                                  operator:
                                                    type: "string"
                                                  values:
                                                    items:
                                                      type: "string"
                                                    type: "array"
                                                type: "object"
                                              type: "array"
                                            matchLabels:
                                              additionalProperties:
                                                type: "string"
                                              type: "object"
                                          type: "object"
                                        matchLabelKeys:
                                          items:
                                            type: "string"
                                          type: "array"
                                        mismatchLabelKeys:
                                          items:
                                            type: "string"
                                          type: "array"
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: "string"
                                                  operator:
                                                    type: "string"
                                                  values:
                                                    items:
                                                      type: "string"
                                                    type: "array"
                                                type: "object"
                                              type: "array"
                                            matchLabels:
                                              additionalProperties:
                                                type: "string"
                                              type: "object"
                                          type: "object"
                                        namespaces:
                                          items:
                                            type: "string"
                                          type: "array"
                                        topologyKey:
                                          type: "string"
                                      type: "object"
                                    weight:
                                      type: "integer"
                                      minimum: 0
                                      maximum: 2147483647
                                  type: "object"
                                type: "array"
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: "string"
                                              operator:
                                                type: "string"
                                              values:
                                                items:
                                                  type: "string"
                                                type: "array"
                                            type: "object"
                                          type: "array"
                                        matchLabels:
                                          additionalProperties:
                                            type: "string"
                                          type: "object"
                                      type: "object"
                                    matchLabelKeys:
                                      items:
                                        type: "string"
                                      type: "array"
                                    mismatchLabelKeys:
                                      items:
                                        type: "string"
                                      type: "array"
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: "string"
                                              operator:
                                                type: "string"
                                              values:
                                                items:
                                                  type: "string"
                                                type: "array"
                                            type: "object"
                                          type: "array"
                                        matchLabels:
                                          additionalProperties:
                                            type: "string"
                                          type: "object"
                                      type: "object"
                                    namespaces:
                                      items:
                                        type: "string"
                                      type: "array"
                                    topologyKey:
                                      type: "string"
                                  type: "object"
                                type: "array"
                            type: "object"
                          podAntiAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: "string"
                                                  operator:
                                                    type: "string"
                                                  values:
                                                    items:
                                                      type: "string"
                                                    type: "array"
                                                type: "object"
                                              type: "array"
                                            matchLabels:
                                              additionalProperties:
                                                type: "string"
                                              type: "object"
                                          type: "object"
                                        matchLabelKeys:
                                          items:
                                            type: "string"
                                          type: "array"
                                        mismatchLabelKeys:
                                          items:
                                            type: "string"
                                          type: "array"
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: "string"
                                                  operator:
                                                    type: "string"
                                                  values:
                                                    items:
                                                      type: "string"
                                                    type: "array"
                                                type: "object"
                                              type: "array"
                                            matchLabels:
                                              additionalProperties:
                                                type: "string"
                                              type: "object"
                                          type: "object"
                                        namespaces:
                                          items:
                                            type: "string"
                                          type: "array"
                                        topologyKey:
                                          type: "string"
                                      type: "object"
                                    weight:
                                      type: "integer"
                                      minimum: 0
                                      maximum: 2147483647
                                  type: "object"
                                type: "array"
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: "string"
                                              operator:
                                                type: "string"
                                              values:
                                                items:
                                                  type: "string"
                                                type: "array"
                                            type: "object"
                                          type: "array"
                                        matchLabels:
                                          additionalProperties:
                                            type: "string"
                                          type: "object"
                                      type: "object"
                                    matchLabelKeys:
                                      items:
                                        type: "string"
                                      type: "array"
                                    mismatchLabelKeys:
                                      items:
                                        type: "string"
                                      type: "array"
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: "string"
                                              operator:
                                                type: "string"
                                              values:
                                                items:
                                                  type: "string"
                                                type: "array"
                                            type: "object"
                                          type: "array"
                                        matchLabels:
                                          additionalProperties:
                                            type: "string"
                                          type: "object"
                                      type: "object"
                                    namespaces:
                                      items:
                                        type: "string"
                                      type: "array"
                                    topologyKey:
                                      type: "string"
                                  type: "object"
                                type: "array"
                            type: "object"
                        type: "object"
                      nodeSelector:
                        additionalProperties:
                          type: "string"
                        description: "As in a pod."
                        type: "object"
                      priorityClassName:
                        description: "As in a pod."
                        type: "string"
                      tolerations:
                        description: "As in a pod."
                        items:
                          properties:
                            effect:
                              type: "string"
                            key:
                              type: "string"
                            operator:
                              type: "string"
                            tolerationSeconds:
                              type: "integer"
                              minimum: 0
                              maximum: 2147483647
                            value:
                              type: "string"
                          type: "object"
                        type: "array"
                      topologySpreadConstraints:
                        description: "As in a pod."
                        items:
                          properties:
                            labelSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        type: "string"
                                      operator:
                                        type: "string"
                                      values:
                                        items:
                                          type: "string"
                                        type: "array"
                                    type: "object"
                                  type: "array"
                                matchLabels:
                                  additionalProperties:
                                    type: "string"
                                  type: "object"
                              type: "object"
                            matchLabelKeys:
                              items:
                                type: "string"
                              type: "array"
                            maxSkew:
                              type: "integer"
                              minimum: 0
                              maximum: 2147483647
                            minDomains:
                              type: "integer"
                              minimum: 0
                              maximum: 2147483647
                            nodeAffinityPolicy:
                              type: "string"
                            nodeTaintsPolicy:
                              type: "string"
                            topologyKey:
                              type: "string"
                            whenUnsatisfiable:
                              type: "string"
                          type: "object"
                        type: "array"
                    type: "object"
                  serviceAccountName:
                    description: "The pods' service account. Its API token is not\
                      \ mounted."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                type: "object"
              writeMode:
                default: "Upsert"
                description: "Upsert keeps one row for each key. Append adds a row\
                  \ for each change, with the metadata columns."
                enum:
                - "Append"
                - "Upsert"
                type: "string"
            required:
            - "source"
            type: "object"
            x-kubernetes-validations:
            - fieldPath: ".source"
              message: "source cannot be changed"
              rule: "self.source == oldSelf.source"
            - message: "give exactly one of postgres, mysql, redis and amqp"
              rule: "[has(self.postgres), has(self.mysql), has(self.redis), has(self.amqp)].exists_one(given,\
                \ given)"
            - message: "the kind of destination cannot be changed"
              rule: "[has(self.postgres), has(self.mysql), has(self.redis), has(self.amqp)]\
                \ == [has(oldSelf.postgres), has(oldSelf.mysql), has(oldSelf.redis),\
                \ has(oldSelf.amqp)]"
          status:
            properties:
              conditions:
                description: "Ready, Reconciling, Stalled, Continuous and, for a one-off\
                  \ copy, Complete."
                items:
                  properties:
                    lastTransitionTime:
                      type: "string"
                    message:
                      type: "string"
                    observedGeneration:
                      type: "integer"
                    reason:
                      type: "string"
                    status:
                      type: "string"
                    type:
                      type: "string"
                  type: "object"
                type: "array"
              deadLetterTopic:
                description: "The topic that holds them."
                type: "string"
              deadLetters:
                description: "Bad records that have not been replayed. The destination\
                  \ lacks their changes."
                type: "integer"
              deletionStartedAt:
                description: "When the clean-up of a deletion began."
                type: "string"
              lag:
                description: "lagSeconds, for reading."
                type: "string"
              lagRecords:
                description: "Kafka offsets not yet applied."
                type: "integer"
              lagSeconds:
                description: "The age of the oldest change not yet applied."
                type: "integer"
              observedGeneration:
                description: "The generation of the spec that this status describes."
                type: "integer"
              replicas:
                description: "Worker pods that exist."
                type: "integer"
              requiredAcls:
                description: "What to grant the workers' Kafka user, where the operator\
                  \ does not."
                items:
                  type: "string"
                type: "array"
              requiredSql:
                description: "Statements for you to run in the destination."
                items:
                  type: "string"
                type: "array"
              rowsWritten:
                description: "Changes applied since the sink was made."
                type: "integer"
              schemaTopic:
                description: "The topic that holds the tables' column types."
                type: "string"
              selector:
                description: "The label selector of those pods, for autoscalers."
                type: "string"
              topics:
                description: "The source's topics, as last seen. The sink goes on\
                  \ reading them if the source is deleted."
                items:
                  properties:
                    table:
                      description: "The table in the source."
                      type: "string"
                    topic:
                      description: "Its topic."
                      type: "string"
                  type: "object"
                type: "array"
              warnings:
                description: "Things to know that do not stop the writes."
                items:
                  type: "string"
                type: "array"
            type: "object"
        type: "object"
        x-kubernetes-validations:
        - message: "metadata.name must have at most 50 characters and no dot, because\
            \ names in Kafka and Kubernetes are made from it"
          rule: "size(self.metadata.name) <= 50 && !self.metadata.name.contains('.')"
        - message: "spec is required"
          rule: "has(self.spec)"
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: ".status.selector"
        specReplicasPath: ".spec.replicas"
        statusReplicasPath: ".status.replicas"
      status: {}
# {{- end }}
