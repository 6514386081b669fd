use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rig_home::Home;
use rig_host::{NewPane, Pane, Signal, Tmux, process};
use rig_model::{Address, Exit, ProcessId};
use tempfile::TempDir;

pub(crate) const TIMEOUT: Duration = Duration::from_secs(30);

#[track_caller]
pub(crate) fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let asked = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(asked.elapsed() < TIMEOUT, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub(crate) fn until(mut holds: impl FnMut() -> bool) {
    eventually(|| holds().then_some(()));
}

pub(crate) fn sh(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

/// `name` is `pod.member@rig`.
pub(crate) fn seat(name: &str, argv: &[&str]) -> NewPane {
    static LAUNCHES: AtomicUsize = AtomicUsize::new(0);
    let (seat, rig) = name.split_once('@').unwrap();
    NewPane {
        address: Address::new(&rig.parse().unwrap(), &seat.parse().unwrap()),
        launch: format!("launch{}", LAUNCHES.fetch_add(1, Ordering::Relaxed)).parse().unwrap(),
        argv: argv.iter().map(|word| word.to_string()).collect(),
        replaces: None,
    }
}

/// A home of its own, whose server ends with it.
pub(crate) struct Server {
    pub(crate) tmux: Tmux,
    pub(crate) folder: TempDir,
}

impl Server {
    pub(crate) fn new() -> Self {
        Self::in_home("state")
    }

    pub(crate) fn in_home(name: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(folder.path().join(name), folder.path().join("config"));
        Self { tmux: Tmux::new(&home), folder }
    }

    pub(crate) fn open(&self, name: &str, argv: &[&str]) -> Pane {
        self.tmux.open(&[seat(name, argv)]).remove(0).unwrap()
    }

    /// What a person could type.
    pub(crate) fn by_hand(&self, arguments: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        tmux.arg("-uS").arg(self.tmux.socket()).args(arguments);
        let output = process::run_with_deadline(tmux, &[], TIMEOUT).unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub(crate) fn process(&self) -> Option<ProcessId> {
        process::identify(self.by_hand(&["display", "-p", "#{pid}"]).parse().ok()?)
    }

    #[track_caller]
    pub(crate) fn shows(&self, pane: &Pane, text: &str) {
        until(|| self.tmux.screen(pane).unwrap().text().unredacted().contains(text));
    }

    #[track_caller]
    pub(crate) fn exit_of(&self, pane: &Pane) -> Exit {
        eventually(|| self.tmux.panes().unwrap().iter().find(|it| it.launch == pane.launch)?.exit)
    }

    /// Runs one of these tests again in a pane, with `variables`, and demands that it passes.
    pub(crate) fn run_test(&self, test: &str, variables: &[&str]) {
        let program = std::env::current_exe().unwrap();
        let test = [program.to_str().unwrap(), "--exact", test, "--nocapture"];
        // The pane outlives the test: on a busy machine, tmux can lose a program's last output.
        let wrapper = ["sh", "-c", r#""$@"; exec cat"#, "sh", "env", "IN_PANE=1"];
        let pane = self.open("test.run@rig", &[&wrapper, variables, &test].concat());
        until(|| self.tmux.screen(&pane).unwrap().text().unredacted().contains("test result"));
        let printed = self.tmux.capture(&pane, 200).unwrap().unredacted().to_owned();
        assert!(printed.contains(" 1 passed"), "{printed}");
    }
}

pub(crate) fn is_in_pane() -> bool {
    std::env::var_os("IN_PANE").is_some()
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(server) = self.process() {
            process::signal(&server, Signal::Kill).unwrap();
        }
        let _ = std::fs::remove_dir_all(self.tmux.socket().parent().unwrap());
    }
}
