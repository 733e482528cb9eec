# Save this as .github/workflows/cases.yml, and put casejudge's wheel into tools/.
name: cases
on: [push, pull_request]
permissions:
  contents: read
jobs:
  judge:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: pipx install tools/casejudge-*x86_64*.whl
      - run: casejudge run tests . --markdown "$GITHUB_STEP_SUMMARY" --html report.html
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: report.html
