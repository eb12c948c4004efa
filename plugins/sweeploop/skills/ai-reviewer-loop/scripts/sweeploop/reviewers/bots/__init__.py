"""One module per bot, each with an `ADAPTER`. A module is imported only when its bot is on the pull request."""
