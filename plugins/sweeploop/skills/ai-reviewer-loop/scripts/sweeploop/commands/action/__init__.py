"""The GitHub Action. It is not one of the commands: its inputs and outputs are the runner's."""
