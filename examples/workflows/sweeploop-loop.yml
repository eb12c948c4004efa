# Has an agent clear the findings on each pull request that is labelled `sweeploop`, again after every push.
# It needs the secrets SWEEPLOOP_TOKEN and ANTHROPIC_API_KEY, and checks in .sweeploop.json on the base branch.
# GitHub sends no pull_request event under a merge conflict: start it by hand then, and it merges the base in.
name: sweeploop loop

on:
  pull_request:
    types: [labeled, reopened, synchronize]
  workflow_dispatch:
    inputs:
      pr:
        description: The pull request's number
        required: true

permissions: {}

jobs:
  sweeploop-loop:
    # The action refuses forks too, which covers a number that is typed in.
    if: >-
      github.event_name == 'workflow_dispatch'
      || (github.event.pull_request.head.repo.full_name == github.repository
      && contains(github.event.pull_request.labels.*.name, 'sweeploop'))
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: read # for the checkout; every write uses SWEEPLOOP_TOKEN
    concurrency:
      group: sweeploop-loop-${{ github.event.pull_request.number || inputs.pr }}
      cancel-in-progress: false # or the loop's own push would cancel it
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }} # the action fetches the pull request itself
          fetch-depth: 0
          persist-credentials: false
      - name: Install the agent and its sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap socat
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 # Ubuntu 24.04 blocks bubblewrap otherwise
          npm install --global @anthropic-ai/claude-code
      - uses: OWNER/sweeploop@COMMIT # PLACEHOLDER: your copy of sweeploop, and a full commit id
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          mode: loop
          pr: ${{ inputs.pr }}
          # Pushing a change under .github/workflows, even one merged in from the base, takes the `workflow` scope.
          token: ${{ secrets.SWEEPLOOP_TOKEN }}
          # Add what installs the checks' dependencies, as in: --setup "npm ci"
          args: --agent claude --reviewer codex --timeout 1800
