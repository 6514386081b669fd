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
    ("extended-keys", "on"),
    ("extended-keys-format", "csi-u"),
    ("escape-time", "0"),
    ("focus-events", "on"),
    ("mouse", "on"),
    // Only runs while someone is attached. A pane's death does not redraw the line by itself.
    ("status-interval", "1"),
    ("status-style", "bg=colour236,fg=colour252"),
    ("status-left", "#[bold] #{s/ .*//:@seat} #[nobold]#{?pane_dead,exited,#{@state}} "),
    ("status-left-length", "80"),
    ("status-right", "#{?#{==:#{session_windows},1},,Ctrl-b n: next  }Ctrl-b d: leave "),
    ("status-right-length", "40"),
    ("window-status-format", " #I #W#{?pane_dead,!,} "),
    ("window-status-current-format", "#{?#{==:#{session_windows},1},,#[reverse] #I #W }"),
];

/// Safe to repeat. An option that this version of tmux lacks is passed over.
pub(super) fn script() -> Vec<Chain> {
    let set = |&(name, value): &(&str, &str)| {
        with_params(SetOption::new().global().quiet().build(), [name, value])
    };
    vec![OPTIONS.iter().map(set).collect()]
}
