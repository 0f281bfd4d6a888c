# Generated from the Java types in crds/. To update: ./mvnw -pl crds test -Dregenerate
# {{- if .Values.installCrds }}
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "cdcsources.continuo.dev"
  annotations:
    helm.sh/resource-policy: "keep"
    argocd.argoproj.io/sync-options: "Delete=false,Prune=false"
spec:
  group: "continuo.dev"
  names:
    kind: "CdcSource"
    categories:
    - "continuo"
    plural: "cdcsources"
    singular: "cdcsource"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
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
    - jsonPath: ".status.retainedLog"
      name: "Retained"
      priority: 0
      type: "string"
    - jsonPath: ".status.database"
      name: "Database"
      priority: 0
      type: "string"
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
              adopt:
                description: "Takes over a stopped Debezium connector's slot, publication\
                  \ and topics, with no snapshot. Only for postgres. Cannot be set\
                  \ or unset."
                properties:
                  offsets:
                    description: "The JSON that Kafka Connect's `GET /connectors/NAME/offsets`\
                      \ answers once the connector is stopped, or Strimzi's `offsets.json`.\
                      \ Without it the source checks the rest and waits. It is ignored\
                      \ once the source has a checkpoint."
                    maxLength: 65536
                    type: "string"
                type: "object"
              batchSize:
                description: "The most events in one Kafka transaction. The default\
                  \ is as many as come in half a second."
                maximum: 1.0E7
                minimum: 1.0
                type: "integer"
              db2:
                description: "A Db2 database to capture. A preview: it has not been\
                  \ run against a server."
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
                      \ read the tables and their changes."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  database:
                    description: "The database's name. For Oracle it is the service,\
                      \ or with a pluggable database the root's service and the PDB,\
                      \ as `ORCLCDB/SHOP`."
                    maxLength: 128
                    minLength: 1
                    type: "string"
                  hosts:
                    description: "The server, as host or host:port."
                    items:
                      maxLength: 260
                      pattern: "^([A-Za-z0-9_.-]+|\\[[0-9a-fA-F:.]+\\])(:[0-9]{1,5})?$"
                      type: "string"
                    maxItems: 1
                    minItems: 1
                    type: "array"
                  schemaHistory:
                    default: {}
                    description: "What the schema history topic records."
                    properties:
                      onlyCapturedDatabases:
                        default: false
                        description: "Records no DDL of other databases. It can be\
                          \ turned on later."
                        type: "boolean"
                      onlyCapturedTables:
                        default: false
                        description: "Records no DDL of other tables. It can be turned\
                          \ on later."
                        type: "boolean"
                    type: "object"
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
                x-kubernetes-validations:
                - fieldPath: ".tls.clientSecret"
                  message: "a preview takes no client certificate"
                  rule: "!has(self.tls.clientSecret)"
              debezium:
                additionalProperties:
                  type: "string"
                description: "Further properties of Debezium's PostgreSQL connector,\
                  \ as strings. Only those in docs/debezium.md are allowed."
                maxProperties: 32
                type: "object"
              deletionPolicy:
                default: {}
                description: "What deleting this resource removes."
                properties:
                  slot:
                    default: "Delete"
                    description: "Delete drops the slot and the publication that the\
                      \ worker made, or its consumer groups in Redis. A retained slot\
                      \ keeps the database's log until you drop it."
                    enum:
                    - "Delete"
                    - "Retain"
                    type: "string"
                  topics:
                    default: "Retain"
                    description: "Delete removes the topics that this source made,\
                      \ with every change, the checkpoint and the schema history.\
                      \ With adopt, the tables' topics always stay."
                    enum:
                    - "Delete"
                    - "Retain"
                    type: "string"
                type: "object"
              excludeTables:
                description: "Names or patterns of tables that no pattern selects."
                items:
                  maxLength: 260
                  pattern: "^(([^.\"\\s]+|\"([^\"]|\"\")+\")\\.)?([^.\"\\s]+|\"([^\"\
                    ]|\"\")+\")$"
                  type: "string"
                maxItems: 1000
                type: "array"
              format:
                default: "Json"
                description: "Json is for CdcSink and your own consumers. JsonWithSchema\
                  \ is for Kafka Connect's sinks, and needs the Debezium reader. Cannot\
                  \ be changed."
                enum:
                - "Json"
                - "JsonWithSchema"
                type: "string"
              hashKeySecret:
                description: "A Secret of this namespace for hashed columns, with\
                  \ at least 16 bytes under `key`."
                maxLength: 253
                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                type: "string"
              limits:
                description: "Where to stop. Raise or remove a limit to go on."
                properties:
                  duration:
                    description: "Time to load and stream, in s, m, h or d."
                    pattern: "^[1-9][0-9]{0,4}[smhd]$"
                    type: "string"
                  events:
                    description: "Events to send, a snapshot's too."
                    maximum: 1.0E12
                    minimum: 1.0
                    type: "integer"
                type: "object"
              mariadb:
                description: "A MariaDB database to capture."
                properties:
                  acceptCascades:
                    default: false
                    description: "Also captures tables whose rows a foreign key can\
                      \ change with no event. Only a verification finds those rows."
                    type: "boolean"
                  credentialsKeys:
                    default: {}
                    description: "The keys to read in credentialsSecret and ownerCredentialsSecret."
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
                      \ read the tables and the binary log."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  database:
                    description: "The database whose tables are captured. It is their\
                      \ schema in names and topics."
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
                  ownerCredentialsSecret:
                    description: "A Secret for the user that makes the triggers of\
                      \ a CdcUpgrade, where the capture user may not."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  schemaHistory:
                    default: {}
                    description: "What the schema history topic records."
                    properties:
                      onlyCapturedDatabases:
                        default: false
                        description: "Records no DDL of other databases. It can be\
                          \ turned on later."
                        type: "boolean"
                      onlyCapturedTables:
                        default: false
                        description: "Records no DDL of other tables. It can be turned\
                          \ on later."
                        type: "boolean"
                    type: "object"
                  serverId:
                    description: "The worker's server ID, which no other replica may\
                      \ have. The default is made from namespace and name."
                    maximum: 4.294967295E9
                    minimum: 1.0
                    type: "integer"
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
                  zeroDates:
                    default: "Halt"
                    description: "What follows from a date whose year, month or day\
                      \ is zero. Halt stops and names table and column. Null sends\
                      \ null: write it in quotes, since YAML reads a bare Null as\
                      \ no value. Keep sends a zero month or day as it is, which a\
                      \ MySQL sink keeps and a PostgreSQL sink refuses."
                    enum:
                    - "Halt"
                    - "Keep"
                    - "Null"
                    type: "string"
                required:
                - "credentialsSecret"
                - "database"
                - "hosts"
                type: "object"
              mode:
                default: "Stream"
                description: "Copy reads the tables once, with no replication rights,\
                  \ and is then Complete. Cannot be changed."
                enum:
                - "Copy"
                - "Stream"
                type: "string"
              mongodb:
                description: "A MongoDB database to capture. Its collections are the\
                  \ tables."
                properties:
                  authSource:
                    default: "admin"
                    description: "The database that holds the user."
                    maxLength: 63
                    minLength: 1
                    type: "string"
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
                      \ read the collections and the oplog. Leave it out where the\
                      \ server asks for no login."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  database:
                    description: "The database whose collections are captured. It\
                      \ is their schema in names and topics."
                    maxLength: 63
                    minLength: 1
                    type: "string"
                  hosts:
                    description: "Members of the replica set, each as host or host:port."
                    items:
                      maxLength: 260
                      pattern: "^([A-Za-z0-9_.-]+|\\[[0-9a-fA-F:.]+\\])(:[0-9]{1,5})?$"
                      type: "string"
                    maxItems: 16
                    minItems: 1
                    type: "array"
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
                - "database"
                - "hosts"
                type: "object"
              mysql:
                description: "A MySQL database to capture."
                properties:
                  acceptCascades:
                    default: false
                    description: "Also captures tables whose rows a foreign key can\
                      \ change with no event. Only a verification finds those rows."
                    type: "boolean"
                  credentialsKeys:
                    default: {}
                    description: "The keys to read in credentialsSecret and ownerCredentialsSecret."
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
                      \ read the tables and the binary log."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  database:
                    description: "The database whose tables are captured. It is their\
                      \ schema in names and topics."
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
                  ownerCredentialsSecret:
                    description: "A Secret for the user that makes the triggers of\
                      \ a CdcUpgrade, where the capture user may not."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  schemaHistory:
                    default: {}
                    description: "What the schema history topic records."
                    properties:
                      onlyCapturedDatabases:
                        default: false
                        description: "Records no DDL of other databases. It can be\
                          \ turned on later."
                        type: "boolean"
                      onlyCapturedTables:
                        default: false
                        description: "Records no DDL of other tables. It can be turned\
                          \ on later."
                        type: "boolean"
                    type: "object"
                  serverId:
                    description: "The worker's server ID, which no other replica may\
                      \ have. The default is made from namespace and name."
                    maximum: 4.294967295E9
                    minimum: 1.0
                    type: "integer"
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
                  zeroDates:
                    default: "Halt"
                    description: "What follows from a date whose year, month or day\
                      \ is zero. Halt stops and names table and column. Null sends\
                      \ null: write it in quotes, since YAML reads a bare Null as\
                      \ no value. Keep sends a zero month or day as it is, which a\
                      \ MySQL sink keeps and a PostgreSQL sink refuses."
                    enum:
                    - "Halt"
                    - "Keep"
                    - "Null"
                    type: "string"
                required:
                - "credentialsSecret"
                - "database"
                - "hosts"
                type: "object"
              onGap:
                default: "Halt"
                description: "What follows when changes may be missing. Halt waits\
                  \ for a CdcSnapshot. Repair sends what differs unasked, except on\
                  \ a different database or where it would delete over half of a table."
                enum:
                - "Halt"
                - "Repair"
                type: "string"
              operations:
                description: "The changes to send of a table that names none. The\
                  \ default is all four."
                items:
                  enum:
                  - "Delete"
                  - "Insert"
                  - "Truncate"
                  - "Update"
                  type: "string"
                maxItems: 4
                minItems: 1
                type: "array"
              oracle:
                description: "An Oracle database to capture. A preview: it has not\
                  \ been run against a server."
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
                      \ read the tables and their changes."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  database:
                    description: "The database's name. For Oracle it is the service,\
                      \ or with a pluggable database the root's service and the PDB,\
                      \ as `ORCLCDB/SHOP`."
                    maxLength: 128
                    minLength: 1
                    type: "string"
                  hosts:
                    description: "The server, as host or host:port."
                    items:
                      maxLength: 260
                      pattern: "^([A-Za-z0-9_.-]+|\\[[0-9a-fA-F:.]+\\])(:[0-9]{1,5})?$"
                      type: "string"
                    maxItems: 1
                    minItems: 1
                    type: "array"
                  schemaHistory:
                    default: {}
                    description: "What the schema history topic records."
                    properties:
                      onlyCapturedDatabases:
                        default: false
                        description: "Records no DDL of other databases. It can be\
                          \ turned on later."
                        type: "boolean"
                      onlyCapturedTables:
                        default: false
                        description: "Records no DDL of other tables. It can be turned\
                          \ on later."
                        type: "boolean"
                    type: "object"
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
                x-kubernetes-validations:
                - fieldPath: ".tls.clientSecret"
                  message: "a preview takes no client certificate"
                  rule: "!has(self.tls.clientSecret)"
              postgres:
                description: "A PostgreSQL database to capture. Give exactly one kind\
                  \ of database. The kind cannot be changed."
                properties:
                  credentialsKeys:
                    default: {}
                    description: "The keys to read in credentialsSecret and ownerCredentialsSecret."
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
                    description: "A Secret of this namespace, for a role with REPLICATION\
                      \ that may read the tables."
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
                  ownerCredentialsSecret:
                    description: "A Secret for the role that manages the publication,\
                      \ where the capture role does not own the tables."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  publication:
                    default: {}
                    description: "The publication that the slot is read through."
                    properties:
                      create:
                        default: "Filtered"
                        description: "Filtered: the worker keeps a publication of\
                          \ just the captured tables. Disabled: you manage it. AllTables:\
                          \ the worker makes one for all tables, which takes a superuser."
                        enum:
                        - "AllTables"
                        - "Disabled"
                        - "Filtered"
                        type: "string"
                      name:
                        description: "The default is the slot's name. Cannot be changed."
                        maxLength: 63
                        pattern: "^[A-Za-z0-9_-]+$"
                        type: "string"
                    type: "object"
                    x-kubernetes-validations:
                    - fieldPath: ".name"
                      message: "the publication's name cannot be changed, set or unset"
                      rule: "has(self.name) == has(oldSelf.name) && (!has(self.name)\
                        \ || self.name == oldSelf.name)"
                  reader:
                    default: "Native"
                    description: "What reads the database's log. Cannot be changed."
                    enum:
                    - "Debezium"
                    - "Native"
                    type: "string"
                  slot:
                    description: "The replication slot. The default is made from namespace\
                      \ and name. Cannot be changed."
                    maxLength: 63
                    pattern: "^[a-z0-9_]+$"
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
                x-kubernetes-validations:
                - fieldPath: ".reader"
                  message: "reader cannot be changed"
                  rule: "self.reader == oldSelf.reader"
                - fieldPath: ".slot"
                  message: "slot cannot be changed, set or unset: the old slot would\
                    \ be left behind"
                  rule: "has(self.slot) == has(oldSelf.slot) && (!has(self.slot) ||\
                    \ self.slot == oldSelf.slot)"
              redis:
                description: "Streams and keys of Redis to capture, in place of tables."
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
                    description: "Each is host or host:port. The worker uses the one\
                      \ that is the primary."
                    items:
                      maxLength: 260
                      pattern: "^([A-Za-z0-9_.-]+|\\[[0-9a-fA-F:.]+\\])(:[0-9]{1,5})?$"
                      type: "string"
                    maxItems: 16
                    minItems: 1
                    type: "array"
                  keys:
                    description: "Sets of keys, followed through keyspace notifications."
                    items:
                      properties:
                        name:
                          description: "The set is the table `keys.<name>`."
                          maxLength: 63
                          pattern: "^[A-Za-z0-9_-]+$"
                          type: "string"
                        pattern:
                          description: "A glob, as SCAN takes it."
                          maxLength: 200
                          minLength: 1
                          type: "string"
                      required:
                      - "name"
                      - "pattern"
                      type: "object"
                    maxItems: 100
                    minItems: 1
                    type: "array"
                    x-kubernetes-list-type: "map"
                    x-kubernetes-list-map-keys:
                    - "name"
                  streams:
                    description: "The keys of streams. Each is the table `streams.<key>`."
                    items:
                      maxLength: 200
                      minLength: 1
                      type: "string"
                    maxItems: 1000
                    minItems: 1
                    type: "array"
                    x-kubernetes-list-type: "set"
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
                x-kubernetes-validations:
                - message: "give streams, keys or both"
                  rule: "has(self.streams) || has(self.keys)"
              retention:
                default: {}
                description: "Limits on the log that PostgreSQL keeps for the slot."
                properties:
                  dropSlotAt:
                    description: "At this size the worker records a gap and drops\
                      \ the slot, to save the database's disk. It must be above warnAt.\
                      \ The default is never."
                    maxLength: 8
                    pattern: "^[1-9][0-9]{0,5}(Ki|Mi|Gi|Ti)$"
                    type: "string"
                  warnAt:
                    default: "10Gi"
                    description: "From this size on, RetentionHealthy is false. In\
                      \ Ki, Mi, Gi or Ti."
                    maxLength: 8
                    pattern: "^[1-9][0-9]{0,5}(Ki|Mi|Gi|Ti)$"
                    type: "string"
                type: "object"
                x-kubernetes-validations:
                - fieldPath: ".dropSlotAt"
                  message: "dropSlotAt must be a size above warnAt, whose default\
                    \ is 10Gi"
                  rule: "!has(self.dropSlotAt) || !has(self.warnAt) || isQuantity(self.dropSlotAt)\
                    \ && isQuantity(self.warnAt) && quantity(self.dropSlotAt).isGreaterThan(quantity(self.warnAt))"
              shareWith:
                description: "Namespaces whose sinks and users may read this source's\
                  \ topics. Removing one revokes its access."
                items:
                  maxLength: 63
                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
                  type: "string"
                maxItems: 100
                type: "array"
              snapshot:
                default: {}
                description: "The first load of a table."
                properties:
                  mode:
                    default: "Initial"
                    description: "Initial loads each table once. Never sends only\
                      \ changes. Always also sends every row again whenever the worker\
                      \ starts."
                    enum:
                    - "Always"
                    - "Initial"
                    - "Never"
                    type: "string"
                  parallelism:
                    default: 2
                    description: "Connections that copy at once."
                    maximum: 32.0
                    minimum: 1.0
                    type: "integer"
                  rowsPerSecond:
                    description: "A limit on the rows read each second. The default\
                      \ is none."
                    maximum: 1.0E9
                    minimum: 1.0
                    type: "integer"
                type: "object"
              sqlserver:
                description: "A SQL Server database to capture. A preview: it has\
                  \ not been run against a server."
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
                      \ read the tables and their changes."
                    maxLength: 253
                    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    type: "string"
                  database:
                    description: "The database's name. For Oracle it is the service,\
                      \ or with a pluggable database the root's service and the PDB,\
                      \ as `ORCLCDB/SHOP`."
                    maxLength: 128
                    minLength: 1
                    type: "string"
                  hosts:
                    description: "The server, as host or host:port."
                    items:
                      maxLength: 260
                      pattern: "^([A-Za-z0-9_.-]+|\\[[0-9a-fA-F:.]+\\])(:[0-9]{1,5})?$"
                      type: "string"
                    maxItems: 1
                    minItems: 1
                    type: "array"
                  schemaHistory:
                    default: {}
                    description: "What the schema history topic records."
                    properties:
                      onlyCapturedDatabases:
                        default: false
                        description: "Records no DDL of other databases. It can be\
                          \ turned on later."
                        type: "boolean"
                      onlyCapturedTables:
                        default: false
                        description: "Records no DDL of other tables. It can be turned\
                          \ on later."
                        type: "boolean"
                    type: "object"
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
                x-kubernetes-validations:
                - fieldPath: ".tls.clientSecret"
                  message: "a preview takes no client certificate"
                  rule: "!has(self.tls.clientSecret)"
              statusInterval:
                default: "5s"
                description: "The time between heartbeats, and between the guard's\
                  \ looks at catalog and topics. From 1s to 60s."
                pattern: "^([1-9]|[1-5][0-9]|60)s$"
                type: "string"
              suspend:
                default: false
                description: "Stops the capture. PostgreSQL retains its log meanwhile.\
                  \ With another database, resume before its log expires."
                type: "boolean"
              tables:
                description: "The tables to capture, by name or pattern. The default\
                  \ is every table that can be captured safely, new ones included."
                items:
                  properties:
                    appendOnly:
                      description: "Sends the table as a log of changes with no key,\
                        \ as a table without one must be. Cannot be changed."
                      type: "boolean"
                    excludeColumns:
                      description: "Columns not to send."
                      items:
                        maxLength: 64
                        minLength: 1
                        type: "string"
                      maxItems: 1600
                      type: "array"
                    includeColumns:
                      description: "The only columns to send."
                      items:
                        maxLength: 64
                        minLength: 1
                        type: "string"
                      maxItems: 1600
                      minItems: 1
                      type: "array"
                    key:
                      description: "The columns of the Kafka key, in place of the\
                        \ primary key. They must be unique and not null."
                      items:
                        maxLength: 64
                        minLength: 1
                        type: "string"
                      maxItems: 32
                      minItems: 1
                      type: "array"
                    maskColumns:
                      description: "Columns whose values are replaced."
                      items:
                        properties:
                          name:
                            description: "The column."
                            maxLength: 64
                            minLength: 1
                            type: "string"
                          with:
                            description: "Null, the default, or a keyed Hash under\
                              \ hashKeySecret."
                            enum:
                            - "Hash"
                            - "Null"
                            type: "string"
                        required:
                        - "name"
                        type: "object"
                      maxItems: 1600
                      type: "array"
                    name:
                      description: "schema.table, with `*` for any text. Without a\
                        \ schema it is in public, in the database of MySQL, MariaDB\
                        \ or MongoDB, or in SQL Server's dbo. Letter case is kept.\
                        \ Put a part in double quotes if it holds a dot, a space,\
                        \ a quote or a literal asterisk."
                      maxLength: 260
                      pattern: "^(([^.\"\\s]+|\"([^\"]|\"\")+\")\\.)?([^.\"\\s]+|\"\
                        ([^\"]|\"\")+\")$"
                      type: "string"
                    operations:
                      description: "In place of the source's operations."
                      items:
                        enum:
                        - "Delete"
                        - "Insert"
                        - "Truncate"
                        - "Update"
                        type: "string"
                      maxItems: 4
                      minItems: 1
                      type: "array"
                    partitions:
                      description: "In place of topics.partitions. Cannot be changed."
                      maximum: 256.0
                      minimum: 1.0
                      type: "integer"
                    query:
                      description: "With mode Copy, a SELECT whose result is sent\
                        \ under this name. It runs as the source's role."
                      maxLength: 65536
                      minLength: 1
                      type: "string"
                    topic:
                      description: "The topic, in place of `<prefix>.<schema>.<table>`.\
                        \ It must start with `<namespace>.`. Not for a pattern. Cannot\
                        \ be changed."
                      maxLength: 249
                      pattern: "^[A-Za-z0-9._-]+$"
                      type: "string"
                  required:
                  - "name"
                  type: "object"
                  x-kubernetes-validations:
                  - message: "a table's partitions cannot be changed, set or unset:\
                      \ a row's changes would be split over two partitions"
                    rule: "has(self.partitions) == has(oldSelf.partitions) && (!has(self.partitions)\
                      \ || self.partitions == oldSelf.partitions)"
                  - message: "a table's topic cannot be changed, set or unset"
                    rule: "has(self.topic) == has(oldSelf.topic) && (!has(self.topic)\
                      \ || self.topic == oldSelf.topic)"
                  - message: "a table's appendOnly cannot be changed: its topic would\
                      \ mix events with and without a key"
                    rule: "(has(self.appendOnly) && self.appendOnly) == (has(oldSelf.appendOnly)\
                      \ && oldSelf.appendOnly)"
                  - message: "give at most one of includeColumns and excludeColumns"
                    rule: "!has(self.includeColumns) || !has(self.excludeColumns)"
                maxItems: 1000
                minItems: 1
                type: "array"
                x-kubernetes-list-type: "map"
                x-kubernetes-list-map-keys:
                - "name"
              topics:
                default: {}
                description: "The topics that the operator makes."
                properties:
                  cleanup:
                    default: "Compact"
                    description: "What is left past the history: with Compact each\
                      \ row's latest value, and with Delete nothing."
                    enum:
                    - "Compact"
                    - "Delete"
                    type: "string"
                  config:
                    additionalProperties:
                      type: "string"
                    description: "Further Kafka settings of the tables' topics. min.insync.replicas\
                      \ also holds for the checkpoint. Those on which the guarantees\
                      \ rest are refused."
                    maxProperties: 32
                    type: "object"
                  eraseWithin:
                    description: "How long a value may stay on a topic after its row\
                      \ was changed or deleted, in m, h or d. It must be longer than\
                      \ history."
                    pattern: "^[1-9][0-9]{0,4}[mhd]$"
                    type: "string"
                  history:
                    description: "How long every change and delete is kept, in m,\
                      \ h or d. The default is 7d, or half of eraseWithin if that\
                      \ is less."
                    pattern: "^[1-9][0-9]{0,4}[mhd]$"
                    type: "string"
                  maxEventSize:
                    default: "48Mi"
                    description: "The largest event, in Ki or Mi, up to 512Mi. A larger\
                      \ one halts the source until this is raised. It sets max.message.bytes\
                      \ on the topics."
                    maxLength: 8
                    pattern: "^[1-9][0-9]{0,5}(Ki|Mi)$"
                    type: "string"
                  partitions:
                    default: 1
                    description: "Partitions of each table's topic. Cannot be changed."
                    maximum: 256.0
                    minimum: 1.0
                    type: "integer"
                  prefix:
                    description: "The start of each topic's name. It must start with\
                      \ `<namespace>.`, and the default is `<namespace>.<name>`. Cannot\
                      \ be changed."
                    maxLength: 150
                    pattern: "^[A-Za-z0-9._-]*[A-Za-z0-9_-]$"
                    type: "string"
                  replicationFactor:
                    description: "Copies of each topic. Existing ones follow a change.\
                      \ The default is the brokers' default.replication.factor."
                    maximum: 16.0
                    minimum: 1.0
                    type: "integer"
                type: "object"
                x-kubernetes-validations:
                - fieldPath: ".prefix"
                  message: "prefix cannot be changed, set or unset"
                  rule: "has(self.prefix) == has(oldSelf.prefix) && (!has(self.prefix)\
                    \ || self.prefix == oldSelf.prefix)"
                - fieldPath: ".partitions"
                  message: "partitions cannot be changed: a row's changes would be\
                    \ split over two partitions"
                  rule: "!has(self.partitions) || self.partitions == oldSelf.partitions"
                - fieldPath: ".maxEventSize"
                  message: "maxEventSize must be a size such as 64Mi, and at most\
                    \ 512Mi"
                  rule: "!has(self.maxEventSize) || isQuantity(self.maxEventSize)\
                    \ && !quantity(self.maxEventSize).isGreaterThan(quantity('512Mi'))"
                - fieldPath: ".config"
                  message: "config cannot set the clean-up policy, retention, compaction\
                    \ lag, message size, timestamp type or unclean elections: use\
                    \ the fields of topics"
                  rule: "!has(self.config) || !self.config.exists(key, key in ['cleanup.policy',\
                    \ 'retention.ms', 'retention.bytes', 'delete.retention.ms', 'min.compaction.lag.ms',\
                    \ 'max.compaction.lag.ms', 'max.message.bytes', 'unclean.leader.election.enable',\
                    \ 'message.timestamp.type'])"
              worker:
                default: {}
                description: "The worker's pod."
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
            type: "object"
            x-kubernetes-validations:
            - message: "give exactly one of postgres, mysql, mariadb, mongodb, redis,\
                \ sqlserver, oracle and db2"
              rule: "[has(self.postgres), has(self.mysql), has(self.mariadb), has(self.mongodb),\
                \ has(self.redis), has(self.sqlserver), has(self.oracle), has(self.db2)].exists_one(given,\
                \ given)"
            - message: "the kind of database cannot be changed"
              rule: "[has(self.postgres), has(self.mysql), has(self.mariadb), has(self.mongodb),\
                \ has(self.redis), has(self.sqlserver), has(self.oracle), has(self.db2)]\
                \ == [has(oldSelf.postgres), has(oldSelf.mysql), has(oldSelf.mariadb),\
                \ has(oldSelf.mongodb), has(oldSelf.redis), has(oldSelf.sqlserver),\
                \ has(oldSelf.oracle), has(oldSelf.db2)]"
            - fieldPath: ".format"
              message: "format cannot be changed"
              rule: "self.format == oldSelf.format"
            - fieldPath: ".format"
              message: "format JsonWithSchema needs postgres.reader Debezium"
              rule: "self.format != 'JsonWithSchema' || has(self.postgres) && self.postgres.reader\
                \ == 'Debezium'"
            - fieldPath: ".mode"
              message: "mode cannot be changed"
              rule: "self.mode == oldSelf.mode"
            - fieldPath: ".tables"
              message: "a table's query needs mode Copy"
              rule: "self.mode == 'Copy' || !has(self.tables) || self.tables.all(table,\
                \ !has(table.query))"
            - fieldPath: ".mode"
              message: "mode Copy takes neither limits nor postgres.reader Debezium"
              rule: "self.mode != 'Copy' || !has(self.limits) && (!has(self.postgres)\
                \ || self.postgres.reader == 'Native')"
            - fieldPath: ".mode"
              message: "mode Copy needs postgres, mysql or mariadb"
              rule: "self.mode != 'Copy' || has(self.postgres) || has(self.mysql)\
                \ || has(self.mariadb)"
            - fieldPath: ".debezium"
              message: "debezium is only for postgres"
              rule: "has(self.postgres) || !has(self.debezium)"
            - fieldPath: ".retention.dropSlotAt"
              message: "dropSlotAt is only for postgres: no other database keeps its\
                \ log for the source"
              rule: "has(self.postgres) || !has(self.retention.dropSlotAt)"
            - fieldPath: ".tables"
              message: "includeColumns, excludeColumns, maskColumns and key need postgres,\
                \ mysql or mariadb"
              rule: "has(self.postgres) || has(self.mysql) || has(self.mariadb) ||\
                \ !has(self.tables) || self.tables.all(table, !has(table.includeColumns)\
                \ && !has(table.excludeColumns) && !has(table.maskColumns) && !has(table.key))"
            - fieldPath: ".redis"
              message: "redis takes streams and keys in place of tables and excludeTables"
              rule: "!has(self.redis) || !has(self.tables) && !has(self.excludeTables)"
            - message: "a preview takes none of onGap Repair, snapshot.mode Always\
                \ and snapshot.rowsPerSecond"
              rule: "!has(self.sqlserver) && !has(self.oracle) && !has(self.db2) ||\
                \ self.onGap == 'Halt' && self.snapshot.mode != 'Always' && !has(self.snapshot.rowsPerSecond)"
            - fieldPath: ".adopt"
              message: "adopt is only for postgres: a connector of another database\
                \ cannot be taken over"
              rule: "!has(self.adopt) || has(self.postgres)"
            - fieldPath: ".adopt"
              message: "adopt needs format JsonWithSchema, and the connector's names\
                \ in postgres.slot, postgres.publication.name and topics.prefix"
              rule: "!has(self.adopt) || !has(self.postgres) || self.format == 'JsonWithSchema'\
                \ && has(self.postgres.slot) && has(self.postgres.publication.name)\
                \ && has(self.topics.prefix)"
            - fieldPath: ".adopt"
              message: "adopt cannot be set or unset, since it decides whose the topics\
                \ are. To drop the offsets, leave adopt: {}"
              rule: "has(self.adopt) == has(oldSelf.adopt)"
          status:
            properties:
              conditions:
                description: "Ready, Reconciling, Stalled, Continuous, ImageComplete,\
                  \ FailoverReady and RetentionHealthy. A copy has Complete in place\
                  \ of the last three."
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
              database:
                description: "The kind of database, and whether it is a preview."
                type: "string"
              deletionStartedAt:
                description: "When the clean-up of a deletion began."
                type: "string"
              eventsSent:
                description: "Events sent since the worker started."
                type: "integer"
              formerTopics:
                description: "The topics of the last 1,000 tables that are no longer\
                  \ captured. deletionPolicy.topics covers them too."
                items:
                  type: "string"
                type: "array"
              gaps:
                description: "The open gaps and the latest repaired ones, oldest first."
                items:
                  properties:
                    detectedAt:
                      description: "When it was found."
                      type: "string"
                    from:
                      description: "The position up to which the stream is known to\
                        \ be whole."
                      type: "string"
                    id:
                      description: "Rises with each gap of the source."
                      type: "integer"
                    message:
                      description: "What was seen."
                      type: "string"
                    reason:
                      description: "As in the Continuous condition."
                      type: "string"
                    repairedAt:
                      description: "When the last table was repaired."
                      type: "string"
                    tableCount:
                      description: "How many tables are concerned."
                      type: "integer"
                    tables:
                      description: "The first 20 of the tables concerned."
                      items:
                        type: "string"
                      type: "array"
                    to:
                      description: "The position at which the last table was whole\
                        \ again."
                      type: "string"
                    unrepaired:
                      description: "The first 20 of those not yet repaired. The gap\
                        \ is open while there are any."
                      items:
                        type: "string"
                      type: "array"
                  type: "object"
                type: "array"
              historyTopic:
                description: "The topic that holds the database's DDL, where it takes\
                  \ that to read the log."
                type: "string"
              lag:
                description: "lagSeconds, for reading."
                type: "string"
              lagBytes:
                description: "How far Kafka is behind the database, in bytes of log."
                type: "integer"
              lagSeconds:
                description: "How far Kafka is behind the database, in time."
                type: "integer"
              observedGeneration:
                description: "The generation of the spec that this status describes."
                type: "integer"
              position:
                description: "The checkpoint's place in the database's log."
                type: "string"
              requiredAcls:
                description: "What to grant the worker's Kafka user, where the operator\
                  \ does not."
                items:
                  type: "string"
                type: "array"
              requiredSql:
                description: "Statements for you to run in the database."
                items:
                  type: "string"
                type: "array"
              retainedLog:
                description: "retainedLogBytes, for reading."
                type: "string"
              retainedLogBytes:
                description: "The log that the database keeps."
                type: "integer"
              schemaTopic:
                description: "The topic that holds the tables' column types."
                type: "string"
              slot:
                description: "PostgreSQL's replication slot, once a worker has been\
                  \ started."
                type: "string"
              slotHosts:
                description: "The hosts on which this source holds that slot."
                items:
                  type: "string"
                type: "array"
              snapshot:
                description: "The progress of a running snapshot."
                properties:
                  rowsDone:
                    description: "Rows read so far."
                    type: "integer"
                  rowsTotal:
                    description: "The database's estimate of all rows."
                    type: "integer"
                  secondsLeft:
                    description: "An estimate of the time left."
                    type: "integer"
                type: "object"
              topicConfig:
                description: "The keys of topics.config that are in effect."
                items:
                  type: "string"
                type: "array"
              topics:
                description: "The topics that this source writes."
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
                description: "Things to know that do not stop the capture."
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
      status: {}
# {{- end }}
