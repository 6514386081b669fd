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
    ("terminal-features[90]", "*:extkeys:focus"),
    ("extended-keys-format", "csi-u"),
    ("escape-time", "0"),
    ("focus-events", "on"),
    ("mouse", "on"),
    // Only runs while someone is attached. A pane's death does not redraw the line by itself.
    ("status-interval", "1"),
    ("status-style", "bg=colour236,fg=colour252"),
    (
        "status-left",
        "#[bold] #{E:@name}@#{s/[^@ ]*-[^@ ]*@| .*//:@seat} #[nobold]#{E:@colour}#{E:@word}#[default] ",
    ),
    ("status-left-length", "80"),
    ("status-right", "#{?#{E:@has_room},#{E:@prefix} n: next  ,}#{E:@prefix} d: leave "),
    ("status-right-length", "60"),
    ("window-status-format", "#{?#{E:@calls},#{E:@colour},} #I #{E:@name}#{?#{E:@calls},!,} "),
    ("window-status-current-format", "#{?#{==:#{session_windows},1},,#[reverse] #I #{E:@name} }"),
    // Parts of the status line. A terminal seat has no state but that it runs.
    ("@name", "#{s/,/./:window_name}"),
    ("@word", "#{?pane_dead,exited,#{?#{@state},#{@state},running}}"),
    ("@calls", "#{m/r:exited|needs_input,#{E:@word}}"),
    ("@colour", "#[fg=#{?pane_dead,colour203,#{?#{E:@calls},colour221,colour114}}]"),
    ("@prefix", "Ctrl-b#{?#{m:*<#{client_pid}>*,#{@nested}}, Ctrl-b,}"),
    (
        "@has_room",
        "#{&&:#{!=:#{session_windows},1},#{e|>=:#{client_width},#{e|+:88,#{e|*:2,#{n:#{E:@prefix}}}}}}",
    ),
];

/// `always` rather than `on`, since Codex asks for extended keys in a way that tmux does not know,
/// and would lose Shift+Enter. But 3.2 has no such value, and 3.5 would encode the line breaks of a
/// paste as keys. The server decides, since it may be older than the installed program.
const EXTENDED_KEYS: &str = "#{?#{==:#{version},3.2},on,#{?#{m/r:^3.5a?$,#{version}},off,always}}";

/// Before macOS 14, which is Darwin 23, the system's curses cannot use `tmux-256color`.
fn terminal_type(kernel: &str, release: &str) -> &'static str {
    let major = release.split('.').next().and_then(|major| major.parse::<u32>().ok());
    let is_old_mac = kernel == "Darwin" && major.is_some_and(|major| major < 23);
    if is_old_mac { "screen-256color" } else { "tmux-256color" }
}

/// Safe to repeat. An option that this version of tmux lacks is passed over.
pub(super) fn script() -> Vec<Chain> {
    let set = || SetOption::new().global().quiet();
    let system = rustix::system::uname();
    let terminal =
        terminal_type(&system.sysname().to_string_lossy(), &system.release().to_string_lossy());
    let options = OPTIONS.iter().copied().chain([("default-terminal", terminal)]);
    let mut chain: Chain =
        options.map(|(name, value)| with_params(set().build(), [name, value])).collect();
    chain.push(with_params(set().format().build(), ["extended-keys", EXTENDED_KEYS]));
    vec![chain]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_old_mac_gets_the_older_terminal_type() {
        assert_eq!(terminal_type("Darwin", "22.6.0"), "screen-256color");
        assert_eq!(terminal_type("Darwin", "23.0.0"), "tmux-256color");
        assert_eq!(terminal_type("Linux", "6.1.0-18-amd64"), "tmux-256color");
    }
}
