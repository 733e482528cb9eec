# Save this as .github/workflows/cases.yml, and copy casejudge's .github/actions/casejudge/ beside it.
name: cases
on: [push, pull_request]
permissions:
  contents: read
jobs:
  judge:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/casejudge
        with:
          wheel: tools/casejudge-*x86_64*.whl
          suite: tests
          program: .
          flags: --time-limit 1s --html report.html
