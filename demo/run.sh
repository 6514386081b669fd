#!/usr/bin/env bash
# Crashes a team of real agents and brings it back. It needs no account: the agents run in a
# scratch home and talk to a stub model. Lines that start with # or $ narrate; the rest is rig's.
#
# usage: demo/run.sh [--keep]     --keep leaves the team running, to explore
set -euo pipefail

case "$*" in
  '') keep=false ;;
  --keep) keep=true ;;
  *) echo "usage: $0 [--keep]" >&2 && exit 2 ;;
esac

cd "$(dirname "$0")/.."
checkout=$PWD
cargo xtask setup --demo
cargo build --locked --package rig-cli --package rig-stub-model
export PATH="$checkout/.cache/bin:$PATH"

# Prints a JavaScript expression of the JSON document `it` on stdin.
json() { node --print "const it = JSON.parse(fs.readFileSync(0)); String($1)"; }

built=$(cargo metadata --format-version 1 --no-deps | json it.target_directory)/debug
# shellcheck source=demo/stage.sh
. demo/stage.sh
open_stage

narrate "Start the team."
show 0 rig up

narrate "Give each agent something to remember."
tell plan.lead "We ship on Friday."
tell dev.impl "The port is 4711."
tell dev.qa "The flaky test is checkout_total."
tell docs.writer "The product is called Tulip."

narrate "Kill tmux and every agent with SIGKILL. No snapshot was taken."
crash
show 0 rig up

narrate "Ask one what it remembers. The stub model answers with the prompts that it was sent."
tell dev.qa "RECALL: what did I tell you?"
show 0 rig transcript dev.qa

narrate "Crash again, and delete the lead's transcript."
transcript=$(seat plan.lead transcriptPath)
crash
show 0 rm "$transcript"
show 0 rig up
tell plan.lead "RECALL: when do we ship?"
show 0 rig transcript plan.lead

narrate "Crash once more, remove the writer's folder, and ask for one seat to start over."
crash
show 0 rm -r site
show 1 rig up --fresh dev.impl

narrate "Each outcome has a receipt."
show 0 rig receipt show plan.lead

narrate "The folder comes back as a new repository, so Claude Code asks whether to trust it."
show 0 git init --quiet site
show 1 rig up

narrate "rig presses no key. Answer by hand, then have it check again."
answer_trust_dialog docs.writer
show 0 rig reconcile docs.writer
show 0 rig ps
