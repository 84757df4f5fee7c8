name: Benchmark and publish

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      suite:
        description: Suite
        type: choice
        default: demo
        options: [demo, bengali, bengali-external, english, arabic, bilingual]
      preset:
        description: Preset
        type: choice
        default: quick
        options: [quick, standard, full]

permissions:
  contents: read

concurrency:
  group: pages

env:
  SUITE: ${{ inputs.suite || 'demo' }}
  PRESET: ${{ inputs.preset || 'quick' }}

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 355
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: pyproject.toml
      - name: Install
        run: python tools/build_gensim.py && python -m pip install -c constraints.txt ".[all]"

      # The store checks its own keys, so an older cache is always safe to start from.
      - name: Restore finished fits, datasets and checkpoints
        id: cache
        uses: actions/cache/restore@v4
        with:
          path: &cached |
            results/local/.store
            ~/.cache/bullybench
            ~/.cache/huggingface
          key: work-${{ env.SUITE }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: work-${{ env.SUITE }}-
      - name: Run
        timeout-minutes: 330
        run: bullybench run "suite=$SUITE" "preset=$PRESET"
      - name: Keep finished work, even after a failure
        if: ${{ !cancelled() && steps.cache.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: *cached
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Publish the boards kept in git, marking rows that older code made
        if: ${{ hashFiles('results/*/manifest.json') != '' }}
        run: bullybench publish from=results to=site allow=stale
      - name: Add this run, in place of its suite's board if the two can't be merged
        run: >-
          bullybench publish from=site,results/local to=site allow=stale
          || bullybench publish from=results/local to=site allow=loss
      - name: Summarise
        run: bullybench report "suite=$SUITE" out=site format=markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  deploy:
    needs: run
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
