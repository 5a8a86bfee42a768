# An example for your own project: copy it to .github/workflows/ and set the repository variables
# GREENLATCH_GIT_URL and GREENLATCH_REV to the greenlatch repository and commit that you use.
name: Tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install greenlatch
        env:
          URL: ${{ vars.GREENLATCH_GIT_URL }}
          REV: ${{ vars.GREENLATCH_REV }}
        run: cargo install --locked --git "$URL" --rev "$REV" greenlatch

      # Install your project's dependencies here.

      # Evidence that was committed or cached must not stand in for a run.
      - run: rm -rf .claude/tdd-guard/data
      - run: greenlatch run
