//! Links a Linux release at a fixed address.
//!
//! Every seat's launcher and every hook is this binary. Relocating it would cost each of them most
//! of a megabyte of private memory, and a third of its start. Libraries, heap and stack still move.

fn main() {
    let is = |variable, value| std::env::var(variable).is_ok_and(|it| it == value);
    if is("PROFILE", "release")
        && is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
        && !std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"))
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
