name: Book

on:
  push:
    branches: [main]
  pull_request:
  # New versions of the dependencies appear without any push.
  schedule:
    - cron: "17 4 * * 1"

permissions:
  contents: read

concurrency:
  group: book-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          # The last is the default. The first serves the run with the newest versions.
          python-version: |
            3.14
            3.11
          cache: pip
          cache-dependency-path: requirements.lock
      - run: .ci/run python
      - uses: actions/upload-pages-artifact@v4
        with:
          path: _build/html

  # The proofs have been tried only with Debian 12's Coq and libraries.
  proofs:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: .ci/run coq

  # Needs Settings > Pages > Source set to GitHub Actions.
  pages:
    if: github.event_name == 'push'
    needs: [check, proofs]
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4

  # The Colab buttons open this branch, whose notebooks install vrmlib.
  notebooks:
    if: github.event_name == 'push'
    needs: [check, proofs]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: github-pages
          path: ${{ runner.temp }}
      - name: Replace the notebooks branch
        run: |
          tar -xf "$RUNNER_TEMP/artifact.tar" -C "$RUNNER_TEMP"
          git switch --orphan notebooks
          cp "$RUNNER_TEMP"/_sources/*.ipynb .
          git add ./*.ipynb
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit -m "Publish the notebooks of $GITHUB_SHA"
          git push --force origin notebooks
