# The host's hook, which hooks.json reads into the host's own shell. The event is on stdin.
# It runs before every command, so it starts no program until a command could push or post.

event=
while read -r line || [ -n "$line" ]; do event=$event$line; done

# The command alone, without the fields after it. Cutting a long one would take too long.
typed=${event#*\"command\":}
typed=${typed# }
if [ ${#typed} -le 4000 ]; then
  typed=${typed%%,\"*}
  typed=${typed%%, \"*}
fi

matters=
case $typed in *[Gg]it*)
  case $typed in *push[!a-z_.]*) matters=1;; esac;;
esac
case $typed in *[!-]gt\ *|*gt.cmd*|*gh\ stack\ *) matters=1;; esac
case $typed in *gh\ pr\ *|*gh\ api\ *|*gh\ issue\ *|*gh\ -*|*gh.exe*|*curl*|*[Ii]nvoke-*|*irm\ *|*iwr\ *)
  case $typed in *comment*|*review*|*replies*|*graphql*) matters=1;; esac;;
esac
[ -n "$matters" ] || exit 0

# python3 may be too old, or on Windows a stub that only points to the Store.
for python in python3 python py python3.15 python3.14 python3.13 python3.12 python3.11 python3.10 python3.9; do
  command -v $python >/dev/null || continue
  printf %s "$event" | $python -S "$CLAUDE_PLUGIN_ROOT/skills/ai-reviewer-loop/scripts/hook.py" && exit 0
done

# Nothing was checked. A run lasts a day at most, so one can be open only if the ledger is newer than that.
ledger=${XDG_STATE_HOME:-$HOME/.local/state}/sweeploop/ledger.sqlite3
[ -f "$ledger" ] && [ -z "$(find "$ledger" -mtime +0)" ] || exit 0
while read -r line; do printf '%s\n' "$line"; done < "$CLAUDE_PLUGIN_ROOT/hooks/no-python.json"
exit 0
