//! `promptc`, run as users run it.

mod commands;
mod durability;
mod evals;
mod examples;
mod generated;
mod http;
#[cfg(target_os = "linux")]
mod load;
mod model;
mod preview;
mod runs;
#[cfg(target_os = "linux")]
mod server;
mod stdio;
mod stores;
mod tuning;
mod verdicts;
#[cfg(unix)]
mod writes;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::create_dir_all(dir.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(dir.path().join(name), text).unwrap();
    }
    dir
}

fn command(dir: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_promptc"));
    command
        .args(arguments.split(' '))
        .current_dir(dir)
        .env_remove("PROMPTC_TOKEN")
        .env_remove("PROMPTC_STORE")
        .env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The URL of a new database on the server of `.ci/with-postgres`.
fn database(name: &str) -> String {
    let server = std::env::var("TEST_POSTGRES").expect("run this under .ci/with-postgres");
    assert!(Command::new("createdb").args(["--maintenance-db", &server, name]).status().unwrap().success());
    format!("{server}/{name}?sslmode=require")
}

/// The exit status, standard output and standard error, with `piped` as standard input.
fn run(dir: &TempDir, arguments: &str) -> (i32, String, String) {
    let mut child = command(dir.path(), arguments).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(b"piped");
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}
