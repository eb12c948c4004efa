name: sweeploop
description: Report whether a pull request's AI reviewers are satisfied, or clear their findings with an agent.
branding:
  icon: refresh-cw
  color: green

inputs:
  mode:
    description: "`check` reports the verdict. `loop` has an agent fix the findings."
    default: check
  pr:
    description: The number of a pull request in this repository. By default, the event's.
    default: ""
  args:
    description: Flags, quoted as in a shell but never expanded. Scope flags for `check`; run-loop's for `loop`.
    default: ""
  token:
    description: The job's token does for `check`. `loop` needs a person's, since most reviewers ignore the job's.
    default: ${{ github.token }}
  status:
    description: The commit status that `check` sets on the head. If empty, none is set and the step fails instead.
    default: sweeploop
  wait:
    description: Seconds for which `check` waits for a missing review.
    default: "0"
  python:
    description: Python 3.9 or newer.
    default: python3

outputs:
  status:
    description: How the step ended, such as ok, skipped, stopped, refused, waiting or error.
    value: ${{ steps.sweeploop.outputs.status }}
  verdict:
    description: clean, filtered, findings, unconfirmed or no_reviewer. Empty if the reviews were not read.
    value: ${{ steps.sweeploop.outputs.verdict }}
  pr:
    description: The pull request's number.
    value: ${{ steps.sweeploop.outputs.pr }}
  head:
    description: The commit that the verdict is about.
    value: ${{ steps.sweeploop.outputs.head }}
  open:
    description: How many findings in scope are open.
    value: ${{ steps.sweeploop.outputs.open }}
  counts:
    description: A JSON object that counts open findings by severity, and answered ones by decision.
    value: ${{ steps.sweeploop.outputs.counts }}
  rounds:
    description: Rounds that the token's account has used.
    value: ${{ steps.sweeploop.outputs.rounds }}
  ready:
    description: true if nothing blocked the merge when the step ended, else false.
    value: ${{ steps.sweeploop.outputs.ready }}

runs:
  using: composite
  steps:
    - id: sweeploop
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        SWEEPLOOP_MODE: ${{ inputs.mode }}
        SWEEPLOOP_PR: ${{ inputs.pr }}
        SWEEPLOOP_ARGS: ${{ inputs.args }}
        SWEEPLOOP_STATUS: ${{ inputs.status }}
        SWEEPLOOP_WAIT: ${{ inputs.wait }}
        SWEEPLOOP_PYTHON: ${{ inputs.python }}
      # With -E and -S, nothing that the job has installed or put on PYTHONPATH is imported beside the token.
      run: exec "$SWEEPLOOP_PYTHON" -ES "$GITHUB_ACTION_PATH/plugins/sweeploop/skills/ai-reviewer-loop/scripts/action.py"
