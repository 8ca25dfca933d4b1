name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      # PyTorch's CUDA build takes several GB, and a runner's disk is too small to keep its wheels too.
      PIP_NO_CACHE_DIR: "1"
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install LaTeX, in which tests compile the tables
        run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends texlive-latex-extra
      - run: make pretrained docs
      - run: make test
