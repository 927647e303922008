//! A write that fails part-way leaves the old file.

use std::fs;
use std::os::unix::fs::{PermissionsExt as _, symlink};
use std::process::Command;

use crate::{folder, run};

/// A command that can write no file past 512 bytes, as on a full disk.
pub fn on_full_disk(arguments: &str) -> Command {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        &format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {arguments}"),
        env!("CARGO_BIN_EXE_promptc"),
    ]);
    command
}

#[test]
fn each_command_keeps_the_old_bytes_the_mode_and_the_link() {
    let rules = "A rule that someone wrote.\n".repeat(100);
    let typo = format!("---\nvariables: [issue_number]\n---\nFix {{{{ isue_number }}}}.\n{rules}");
    for (arguments, name, old, new) in [
        ("check set --fix", "set/p.md", &*typo, "{{ issue_number }}"),
        ("test set --update", "set/_examples/q/one.snap", "old", "A rule"),
        ("generate set -o set/out.rs", "set/out.rs", "// @generated long ago", "pub struct Q"),
    ] {
        let dir =
            folder(&[("set/q.md", &rules), ("set/_examples/q.yml", "one:"), (name, ""), ("real/file", old)]);
        let (link, real) = (dir.path().join(name), dir.path().join("real/file"));
        fs::remove_file(&link).and_then(|()| symlink(&real, &link)).unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();

        let failed = on_full_disk(arguments).current_dir(dir.path()).output().unwrap();
        assert_eq!(
            (failed.status.code(), &*fs::read_to_string(&real).unwrap()),
            (Some(1), old),
            "{arguments}"
        );
        assert_eq!(dir.path().join("real").read_dir().unwrap().count(), 1);

        assert_eq!(run(&dir, arguments).0, 0, "{arguments}");
        assert!(link.is_symlink() && fs::read_to_string(&real).unwrap().contains(new), "{arguments}");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}
