//! Disks that are really full. Each test runs itself again in a mount namespace of its own.

mod commands;
mod mixed;
mod turns;

use std::fs;
use std::io::{ErrorKind, Write};
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;

use rig_lab::{Lab, Runtime, eventually};

use crate::support::A;

const INSIDE: &str = "RIG_TEST_IN_NAMESPACE";

/// The test fails on a machine that gives it no mount namespace.
fn in_a_namespace(test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut again = Command::new("unshare");
    again.args(["--map-root-user", "--mount"]).arg(std::env::current_exe().unwrap());
    let output = again.args(["--exact", &name, "--show-output"]).env(INSIDE, "1").output().unwrap();
    let [printed, complaint] =
        [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(
        printed.contains("running 1 test"),
        "this test needs a mount namespace: allow those, or add `--skip faults::disk`\n{complaint}"
    );
    println!("{printed}{complaint}");
    assert!(output.status.success() && printed.contains(" 1 passed"));
}

/// Folders of a lab, moved onto one small disk.
struct Disk {
    folders: Vec<PathBuf>,
    root: PathBuf,
}

impl Disk {
    fn holding(lab: &Lab, folders: &[PathBuf]) -> Self {
        let root = lab.root().join("disk");
        let script = r#"mkdir "$0" && mount -t tmpfs -o size=64m,nr_inodes=4k disk "$0" && for folder; do
            mkdir -p "$folder" && cp -a "$folder" "$0/$((++n))" && mount --bind "$0/$n" "$folder" || exit
        done"#;
        let paths = [&root].into_iter().chain(folders).map(|path| path.to_str().unwrap());
        lab.program("bash", &["-c", script].into_iter().chain(paths).collect::<Vec<_>>())
            .run()
            .ok();
        Self { folders: folders.to_vec(), root }
    }

    /// Takes every free block, however often it is called.
    fn fill(&self) {
        let filler = fs::File::options().append(true).create(true).open(self.root.join("filler"));
        let (mut filler, block) = (filler.unwrap(), vec![1; 1 << 20]);
        let error = std::iter::repeat_with(|| filler.write_all(&block)).find_map(Result::err);
        assert_eq!(error.unwrap().kind(), ErrorKind::StorageFull);
    }

    fn use_up_inodes(&self) {
        let mut files =
            (0..).map(|number| fs::write(self.root.join(format!("empty-{number}")), ""));
        assert_eq!(files.find_map(Result::err).unwrap().kind(), ErrorKind::StorageFull);
    }

    fn free_kilobytes(&self, kilobytes: u64) {
        let filler = fs::File::options().write(true).open(self.root.join("filler")).unwrap();
        filler.set_len(filler.metadata().unwrap().len() - kilobytes * 1024).unwrap();
    }

    fn free(&self) {
        let _ = fs::remove_file(self.root.join("filler"));
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        self.free();
        // A failed test's report reads what is on it.
        if !std::thread::panicking() {
            let _ =
                Command::new("umount").arg("--lazy").args(&self.folders).arg(&self.root).status();
        }
    }
}

/// One agent, [`A`], whose runtime keeps its files on the same disk as `RIG_HOME`, as by default.
struct OneDiskLab {
    disk: Disk,
    lab: Lab,
    runtime: Runtime,
}

impl Deref for OneDiskLab {
    type Target = Lab;

    fn deref(&self) -> &Lab {
        &self.lab
    }
}

impl OneDiskLab {
    fn new(runtime: Runtime) -> Self {
        let lab = crate::lab();
        lab.team(runtime, &["a"]);
        Self { disk: Disk::holding(&lab, &[lab.home(), lab.rig_home()]), lab, runtime }
    }

    fn switch_hooks_off(&self) {
        (self.runtime.hooks.switch_off)(&self.home());
    }

    /// Gives a prompt, and waits for nothing to be written. Returns whether the turn finished: a
    /// runtime may stop at a record that it cannot write.
    #[track_caller]
    fn try_turn(&self, prompt: &str) -> bool {
        let pane = self.pane(A);
        pane.submit(prompt);
        let is_answered = || {
            let exchanges = self.model().exchanges();
            let asked = exchanges
                .iter()
                .rfind(|it| it.request.is_main() && it.request.prompt().contains(prompt));
            asked.is_some_and(|it| pane.screen().contains(&format!("Reply {}.", it.number)))
        };
        let is_stuck =
            || self.runtime.screen.disk_full.is_some_and(|text| pane.screen().contains(text));
        eventually("the turn is over", || {
            is_stuck() || is_answered() && self.seat(A).state() == "idle"
        });
        !is_stuck()
    }
}

/// Longer than what is left of a file's last block, so that it needs a new one.
fn long(prompt: &str) -> String {
    format!("{prompt}{}", " and so on".repeat(500))
}
