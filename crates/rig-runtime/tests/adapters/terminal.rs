use std::process::Command;

use crate::bench::Bench;

#[test]
fn a_command_runs_in_the_shell_and_its_args_stay_text() {
    let mut bench = Bench::new("terminal").with_args(&["$(a); b"]);
    bench.seat.command = Some("printf '%s|' $((1 + 1))\n".to_owned());
    let argv = bench.launch().argv;
    assert_eq!(Command::new(&argv[0]).args(&argv[1..]).output().unwrap().stdout, b"2|$(a); b|");
}

#[test]
fn a_missing_shell_is_replaced_with_a_warning() {
    let mut bench = Bench::new("terminal");
    bench.env.set("SHELL", "/nowhere/zsh");
    let launch = bench.launch();
    assert_eq!((launch.argv, launch.warnings.len()), (vec!["/bin/sh".to_owned()], 1));
}
