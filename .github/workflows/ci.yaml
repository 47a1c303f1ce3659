name: CI
on:
  push: { branches: [main] }
  pull_request:
permissions: { contents: read }
jobs:
  test:
    runs-on: ubuntu-latest
    env: { CHROMIUM: /usr/bin/google-chrome }
    steps:
      - uses: actions/checkout@v6
      - uses: dtolnay/rust-toolchain@master
        with: { toolchain: "1.100", components: "clippy, rustfmt" }
      - uses: actions/setup-node@v6
        with: { node-version: 26 }
      - uses: Swatinem/rust-cache@v2
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - run: '"$(tests/services.sh install)/cargo-deny" check advisories'
