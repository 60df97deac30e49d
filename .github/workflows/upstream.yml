name: Upstream's newest releases
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
permissions:
  contents: read

jobs:
  upstream:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: python:3.12-bookworm
      options: --privileged # the check makes mount namespaces
    steps:
      - uses: actions/checkout@v7
      - run: pip install -e ".[dev]"
      - run: python -m tests.upstream
      - uses: mamba-org/setup-micromamba@v3 # for the other Pythons
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: python -m tests.judge --newest
