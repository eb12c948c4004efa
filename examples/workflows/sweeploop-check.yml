# Keeps a commit status named `sweeploop` on the head of each pull request. Copy sweeploop-relay.yml with it.
# This job can write even for a fork's pull request, so it must never check out or run that code.
name: sweeploop check

on:
  issue_comment:
    types: [created, edited, deleted]
  workflow_run: # a push or a review
    workflows: [sweeploop relay]
    types: [completed]
  merge_group:
  workflow_dispatch:
    inputs:
      pr:
        description: The pull request's number
        required: true

permissions: {}

jobs:
  report:
    if: github.event_name != 'issue_comment' || github.event.issue.pull_request
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: read
      issues: read # for a bot's thumbs-up
      checks: read
      actions: read # for workflows that have started no job
      statuses: write
    concurrency: # one at a time, so that an older verdict never lands on a newer one
      group: >-
        sweeploop-check-${{ github.event.workflow_run.display_title || github.event.issue.number
        || inputs.pr || github.sha }}
    steps:
      - uses: OWNER/sweeploop@COMMIT # PLACEHOLDER: your copy of sweeploop, and a full commit id
        with:
          pr: ${{ github.event.workflow_run.display_title || inputs.pr }}
          args: --reviewer codex --min-severity medium # name each of your reviewers
          wait: 600 # a thumbs-up starts no workflow
