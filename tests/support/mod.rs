//! A crate of a user's own, outside the workspace.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub struct Consumer {
    dir: tempfile::TempDir,
    name: &'static str,
}

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

impl Consumer {
    /// `dependency` is the name under which it depends on `prompt-runtime`.
    pub fn new(name: &'static str, dependency: &str) -> Self {
        Self::with_features(name, dependency, &["reload", "eval-files", "schemars", "tokens", "workflow"])
    }

    pub fn with_features(name: &'static str, dependency: &str, features: &[&str]) -> Self {
        let consumer = Self { dir: tempfile::tempdir().unwrap(), name };
        let runtime = format!(
            "{{ package = 'prompt-runtime', path = '{ROOT}/prompt-runtime', features = {features:?} }}"
        );
        let others = if name == "docs" {
            "schemars = '1'\nserde = { version = '1', features = ['derive'] }\nserde_json = '1'\n"
        } else {
            ""
        };
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false\n[dependencies]\n{dependency} = {runtime}\n{others}"
        );
        consumer.write("Cargo.toml", &manifest);
        std::fs::copy(Path::new(ROOT).join("Cargo.lock"), consumer.path("Cargo.lock")).unwrap();
        consumer
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.dir.path().join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) {
        std::fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        std::fs::write(self.path(relative), text).unwrap();
    }

    fn target(&self) -> PathBuf {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("consumer")
    }

    pub fn binary(&self, profile: &str) -> PathBuf {
        self.target().join(profile).join(format!("{}{}", self.name, std::env::consts::EXE_SUFFIX))
    }

    fn run(&self, command: &str) -> Output {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(command.split(' ')).arg("--quiet").current_dir(self.dir.path());
        // With this set, the tutorial's program would call a model.
        cargo.env_remove("PROMPTC_URL");
        cargo.env("CARGO_TARGET_DIR", self.target()).output().unwrap()
    }

    /// What a build says, which must fail.
    pub fn errors(&self) -> String {
        let Output { status, stderr, .. } = self.run("build");
        assert!(!status.success());
        String::from_utf8(stderr).unwrap()
    }

    /// Runs cargo, which must succeed without a warning, and returns its standard output.
    pub fn cargo(&self, command: &str) -> String {
        let Output { status, stdout, stderr } = self.run(command);
        let stdout = String::from_utf8(stdout).unwrap();
        assert!(status.success() && stderr.is_empty(), "{stdout}{}", String::from_utf8_lossy(&stderr));
        stdout
    }
}
