# Copies the quick start's PostgreSQL tables to MySQL or MariaDB. docs/sink-mysql.md has the grants and the types.
apiVersion: continuo.dev/v1alpha1
kind: CdcSink
metadata: {name: reports}
spec:
  source: shop
  mysql:
    hosts: [reports-db.databases]
    database: reports
    credentialsSecret: reports-db
