//! Messages. One has arrived when the model is sent it, and not before.

mod commands;
mod crashes;
mod custody;
mod delivery;
mod failures;
mod recovery;
mod startup;

use rig_lab::{Lab, Role, Run, eventually};
use serde_json::Value;

use crate::support::A;

const SHELL: &str = "id: sh, runtime: terminal";

/// Sends to [`A`] and waits until the message is settled.
fn send(lab: &Lab, id: &str, text: &str) -> Run {
    lab.command(&["send", A, "-", "--id", id, "--wait", "90", "--json"]).stdin(text).run()
}

/// Sends to [`A`] and does not wait.
fn send_without_waiting(lab: &Lab, id: &str, text: &str) -> Run {
    lab.json(&["send", A, text, "--id", id, "--wait", "0"])
}

/// `status`, or `status/reason`.
fn status_of(message: &Value) -> String {
    let words: Vec<_> =
        ["status", "reason"].iter().filter_map(|key| message[key].as_str()).collect();
    words.join("/")
}

fn inbox(lab: &Lab) -> Vec<Value> {
    lab.json(&["inbox"]).ok().json()["messages"].as_array().unwrap().clone()
}

fn statuses(lab: &Lab) -> Vec<String> {
    inbox(lab).iter().map(status_of).collect()
}

#[track_caller]
fn wait_for_status(lab: &Lab, id: &str, wanted: &str) {
    let mut last = None;
    eventually(&format!("message {id} is {wanted}"), || {
        let now = inbox(lab).iter().find(|message| message["messageId"] == id).map(status_of);
        if now != last {
            println!("{id}: {now:?}");
        }
        last = now;
        last.as_deref() == Some(wanted)
    });
}

/// All that [`A`]'s model has been told, as it is sent on the next prompt.
fn sent_to_model(lab: &Lab) -> String {
    let request = &lab.probe(A).request;
    [request.texts(Role::User), vec![&request.context]].concat().join("\n")
}

/// Each text is there once, and they are in this order.
#[track_caller]
fn assert_once_in_order(heard: &str, texts: &[impl AsRef<str>]) {
    let place = |text: &str| {
        assert_eq!(heard.matches(text).count(), 1, "{text:.200?} in {heard:.6000}");
        heard.find(text)
    };
    let places: Vec<_> = texts.iter().map(|text| place(text.as_ref())).collect();
    assert!(places.is_sorted(), "{places:?}");
}

/// Puts a tmux in place that runs what [`interfere`] leaves for it.
fn watch_typing(lab: &Lab) {
    let script = format!(
        r#"case "$*" in *source-file*) ;; *) exec "$real" "$@" ;; esac
script=$(cat)
case $script in *paste-buffer*Enter*) step=enter ;; *paste-buffer*) step=paste ;; *) step=none ;; esac
socket=$5
at() {{ if [ -e "$1" ]; then mv "$1" "$1.done" && . "$1.done"; fi; }}
at "{root}/before-$step"
printf '%s\n' "$script" | "$real" "$@" || exit
at "{root}/after-$step""#,
        root = lab.root().display()
    );
    lab.stand_in("tmux", &script);
}

const KILL_LAUNCHER: &str = "kill -9 $PPID; exit 1";

/// Runs a shell line once, `before-` or `after-` the launcher's next `paste` or `enter`.
fn interfere(lab: &Lab, moment: &str, line: &str) {
    lab.write(lab.root().join(moment), line);
}
