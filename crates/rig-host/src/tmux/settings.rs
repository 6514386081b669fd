//! How the server is set up, in place of the user's tmux config.

use tmux_interface::SetOption;

use super::client::{Chain, with_params};

const OPTIONS: &[(&str, &str)] = &[
    ("remain-on-exit", "on"),
    // The default notice would scroll a program's first line off its last screen.
    ("remain-on-exit-format", ""),
    // A pane that was opened by hand closes as usual.
    ("after-split-window[0]", "set-option -p remain-on-exit off"),
    ("after-new-window[0]", "set-option -p remain-on-exit off"),
    ("history-limit", "10000"),
    ("default-size", "160x48"),
    ("base-index", "1"),
    ("update-environment", ""),
    ("automatic-rename", "off"),
    // Keys, colours and the mouse, as in a bare terminal.
    ("default-terminal", "tmux-256color"),
    ("terminal-features[90]", "*:RGB:extkeys:focus"),
    // Not `on`: Codex asks for them in a way that tmux does not know, and would lose Shift+Enter.
    ("extended-keys", "always"),
    ("extended-keys-format", "csi-u"),
    ("escape-time", "0"),
    ("focus-events", "on"),
    ("mouse", "on"),
    // Only runs while someone is attached. A pane's death does not redraw the line by itself.
    ("status-interval", "1"),
    ("status-style", "bg=colour236,fg=colour252"),
    (
        "status-left",
        "#[bold] #{window_name}@#{s/[^@ ]*-[^@ ]*@| .*//:@seat} #[nobold]#{E:@colour}#{E:@word}#[default] ",
    ),
    ("status-left-length", "80"),
    ("status-right", "#{?#{E:@has_room},#{E:@prefix} n: next  ,}#{E:@prefix} d: leave "),
    ("status-right-length", "60"),
    ("window-status-format", "#{?#{E:@calls},#{E:@colour},} #I #W#{?#{E:@calls},!,} "),
    ("window-status-current-format", "#{?#{==:#{session_windows},1},,#[reverse] #I #W }"),
    // Parts of the status line. A terminal seat has no state but that it runs.
    ("@word", "#{?pane_dead,exited,#{?#{@state},#{@state},running}}"),
    ("@calls", "#{m/r:exited|needs_input,#{E:@word}}"),
    ("@colour", "#[fg=#{?pane_dead,colour203,#{?#{E:@calls},colour221,colour114}}]"),
    ("@prefix", "Ctrl-b#{?#{m:*<#{client_pid}>*,#{@nested}}, Ctrl-b,}"),
    (
        "@has_room",
        "#{&&:#{!=:#{session_windows},1},#{e|>=:#{client_width},#{e|+:88,#{e|*:2,#{n:#{E:@prefix}}}}}}",
    ),
];

/// Safe to repeat. An option that this version of tmux lacks is passed over.
pub(super) fn script() -> Vec<Chain> {
    let set = |&(name, value): &(&str, &str)| {
        with_params(SetOption::new().global().quiet().build(), [name, value])
    };
    vec![OPTIONS.iter().map(set).collect()]
}
