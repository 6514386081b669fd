#!/usr/bin/env bash
# The helpers of run.sh: a scratch home with a stub model, and ways to type into its seats.
# It expects $checkout, $built, $keep and json().
# shellcheck disable=SC2154

# Makes the scratch folder, with a script `in` that runs a command there and one that cleans up.
open_stage() {
  stage=$(cd "$(mktemp -d /tmp/rig-demo-XXXXXX)" && pwd -P)
  trap close_stage EXIT
  trap 'exit 130' INT TERM HUP
  mkdir "$stage/tmp" "$stage/project"
  cp -R "$checkout"/demo/{rig.yaml,agents,site} "$stage/project"

  mkfifo "$stage/variables"
  nohup "$built/rig-stub-model" "$stage/home" "$stage/project" >"$stage/variables" 2>"$stage/model.log" &
  cat >"$stage/clean-up" <<SCRIPT
#!/bin/sh
"$stage/in" rig down demo >/dev/null 2>&1
kill $! 2>/dev/null
rm -rf "$stage"
SCRIPT
  chmod +x "$stage/clean-up"

  local line variables=(
    "PATH=$built:$PATH" "HOME=$stage/home" "RIG_HOME=$stage/state" "TMPDIR=$stage/tmp"
    "TERM=${TERM:-xterm-256color}" LANG=C.UTF-8 SHELL=/bin/sh
  )
  while read -r line && [[ -n $line ]]; do variables+=("$line"); done <"$stage/variables"
  [[ -d $stage/home ]] || fail "the stub model did not start: $(cat "$stage/model.log")"
  printf '#!/usr/bin/env bash\ncd %q && exec env -i %s"$@"\n' \
    "$stage/project" "$(printf '%q ' "${variables[@]}")" >"$stage/in"
  chmod +x "$stage/in"
  "$stage/in" git init --quiet
  "$stage/in" git add .
  "$stage/in" git -c user.name=Demo -c user.email=demo@example.invalid commit --quiet --message=Start
}

close_stage() {
  if $keep && [[ -x $stage/in ]]; then
    narrate "The team is still up. Look in:  $stage/in rig attach plan.lead"
    echo "# When you are done:  $stage/clean-up"
  elif [[ -x $stage/clean-up ]]; then
    "$stage/clean-up"
  else
    rm -rf "$stage"
  fi
}

fail() {
  echo "demo: $1" >&2
  exit 1
}

narrate() { printf '\n# %s\n' "$1"; }

# usage: show EXPECTED_EXIT_CODE COMMAND...
show() {
  local expected=$1 code=0
  shift
  echo "\$ $*"
  "$stage/in" "$@" || code=$?
  [[ $code == "$expected" ]] || fail "\`$*\` exited with $code, not $expected"
}

# Prints a JavaScript expression of `it`, the list of all seats.
seats() { "$stage/in" rig ps --nodes --json | json "$1"; }

# usage: seat ID KEY
seat() { seats "it.find(seat => seat.logicalId == '$1').$2"; }

# usage: wait_until ID CONDITION, in JavaScript, on the seat's row
wait_until() {
  local deadline=$((SECONDS + 90))
  until [[ $(seats "it.some(seat => seat.logicalId == '$1' && $2)") == true ]]; do
    ((SECONDS < deadline)) || fail "gave up waiting for $1 to have $2"
    sleep 0.1
  done
}

# usage: in_pane ID TMUX_COMMAND ARGUMENT...
in_pane() {
  "$stage/in" tmux -u -S "$(seat "$1" tmuxSocket)" "$2" -t "$(seat "$1" paneId)" "${@:3}"
}

# Types a prompt, and waits until the whole turn is on record.
tell() {
  local before
  echo "# to $1: $2"
  wait_until "$1" "seat.state == 'idle'"
  before=$(seat "$1" 'recordedMessages ?? 0')
  "$stage/in" tmux -S "$(seat "$1" tmuxSocket)" set-buffer -- "$2"
  in_pane "$1" paste-buffer -dp
  in_pane "$1" send-keys Enter
  wait_until "$1" "seat.state == 'idle' && seat.recordedMessages >= $before + 2"
}

answer_trust_dialog() {
  local deadline=$((SECONDS + 90))
  until [[ $(in_pane "$1" capture-pane -p) == *'❯ Yes'* ]]; do
    ((SECONDS < deadline)) || fail "$1 shows no trust dialog"
    in_pane "$1" send-keys Down
  done
  in_pane "$1" send-keys Enter
  wait_until "$1" "seat.state == 'idle'"
}

# A power cut: the tmux server, each pane's launcher and each agent, all frozen and then killed.
crash() {
  local pids
  read -ra pids <<<"$(in_pane plan.lead list-panes -aF '#{pid} #{pane_pid}' | tr '\n' ' ') $(
    seats "it.map(seat => seat.pid).join(' ')"
  )"
  kill -STOP "${pids[@]}"
  kill -KILL "${pids[@]}" 2>/dev/null || true
}
