# Wakes sweeploop-check.yml on a push or a review. For a fork's pull request these events get a token that cannot set
# a status, but the workflow_run event that follows this run can.
# GitHub does not run it while the pull request has a merge conflict. A comment still wakes the check.
name: sweeploop relay
run-name: ${{ github.event.pull_request.number }} # how the check learns which pull request it was

on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review]
  pull_request_review:
    types: [submitted, edited, dismissed]
  pull_request_review_comment:
    types: [created, edited, deleted]

permissions: {}

jobs:
  relay:
    runs-on: ubuntu-latest
    timeout-minutes: 1
    steps:
      - run: "true"
