name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  script:
    name: ${{ matrix.script }}
    runs-on: ubuntu-latest
    # On Debian, the scripts install all that they need.
    container: rust:1.95-bookworm
    strategy:
      fail-fast: false
      matrix:
        script: [scripts/test, scripts/test --cluster, scripts/package]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: apt-get update && apt-get install --yes python3-venv
      - run: ${{ matrix.script }}
      - uses: actions/upload-artifact@v4
        if: matrix.script == 'scripts/package'
        with:
          name: converge
          path: out/*.tar.gz
