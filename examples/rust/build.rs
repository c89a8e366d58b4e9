//! Links libheapwhy. A program that makes none of its calls needs only `heapwhy run`.
use std::process::Command;

fn main() {
    let answer = Command::new("pkg-config")
        .args(["--variable=libdir", "heapwhy"])
        .output()
        .expect("cannot run pkg-config");
    assert!(answer.status.success(), "pkg-config does not know heapwhy");
    let directory = String::from_utf8_lossy(&answer.stdout);

    // As a library and not as flags, which would come after libc and so leave it malloc.
    println!("cargo:rustc-link-lib=dylib=heapwhy");
    println!("cargo:rustc-link-search=native={}", directory.trim());
    println!("cargo:rustc-link-arg=-Wl,-rpath,{}", directory.trim());
    println!("cargo:rerun-if-env-changed=PKG_CONFIG_PATH");
}
