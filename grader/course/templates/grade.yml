# Scores submission/ with the course's copy of the grader and of grader.toml.
# Nothing in the learner's repository is installed, imported or read as configuration.
#
# Set these for the organisation:
#   variable COURSE_REPOSITORY  owner/name of the course's copy of the grader
#   variable MIN_SCORE          the score that counts as a pass (optional; 100)
#   secret   COURSE_TOKEN       read access, if that repository is private
name: Grade

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - name: Check that a course repository is set
        if: vars.COURSE_REPOSITORY == ''
        run: echo "::error::Set the variable COURSE_REPOSITORY." && exit 1
      - uses: actions/checkout@v5
        with:
          path: learner
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.COURSE_REPOSITORY }}
          token: ${{ secrets.COURSE_TOKEN || github.token }}
          path: course
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the course's grader
        working-directory: course
        run: |
          python -m pip install uv
          uv pip install --system --compile-bytecode --torch-backend cpu -c grader/constraints.txt .
          touch grader.toml
      - name: Grade
        working-directory: course
        env:
          MIN_SCORE: ${{ vars.MIN_SCORE || 100 }}
        run: >-
          grader grade ../learner/submission --config grader.toml --min-score "$MIN_SCORE"
          --json ../report/report.json --html ../report/report.html --junit ../report/junit.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: report
