# Every test, with k3s in Docker as the sandbox's Kubernetes. This workflow has not been run yet.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      CONTINUO_CLUSTER: k3s
      CONTINUO_HOME: /var/tmp/continuo
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && sudo apt-get install -y kcat
      - run: ./dev test
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: logs
          path: |
            /var/tmp/continuo/logs
            e2e-tests/target/logs
            e2e-tests/target/failsafe-reports
