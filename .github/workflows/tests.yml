name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tox:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: |
            pyproject.toml
            tox.ini
      - name: Install the fonts that the browser test reads
        run: sudo apt-get update && sudo apt-get install -y fonts-noto-core
      - name: Test
        # Naming the shell turns on pipefail, so tee doesn't hide a failure.
        shell: bash
        run: python tools/build_gensim.py && python -m pip install tox && tox | tee "$RUNNER_TEMP/tox.log"
      - name: Summarise
        if: ${{ !cancelled() }}
        run: |
          {
            echo '```text'
            tail -n 30 "$RUNNER_TEMP/tox.log"
            echo '```'
          } >> "$GITHUB_STEP_SUMMARY"
