//! The hook starts for every tool call, and the dynamic loader would take a third of its time. So on
//! Linux the binary is linked at a fixed address, which spares relocating the grammars' tables, and
//! holds its own unwinder.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key: &str, value: &str| std::env::var(key).is_ok_and(|found| found.contains(value));
    if is("TARGET", "linux-gnu") && !is("CARGO_CFG_TARGET_FEATURE", "crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
