//! A temporary project, and the binary run in it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const FIXABLE: &str = "import mindspore as ms\nms.set_context(device_target=\"CPU\")\n";
pub const FIXED: &str = "import mindspore as ms\nms.set_device(\"CPU\")\n";
/// Reported by the rule `check-bprop`, which has no fix for it.
pub const LEFT: &str = "import mindspore as ms\nms.set_context(check_bprop=True)\n";
pub const RANGE: [&str; 4] = ["--from", "2.4", "--to", "2.5"];

pub struct Project {
    /// Holds the project, so that no run can reach the shared temporary folder.
    _outer: TempDir,
    root: PathBuf,
}

impl Project {
    pub fn new(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let outer = TempDir::new().unwrap();
        let root = dunce::canonicalize(outer.path()).unwrap().join("work");
        fs::create_dir(&root).unwrap();
        let project = Self {
            _outer: outer,
            root,
        };
        for (path, content) in files {
            project.write(path, content);
        }
        project
    }

    /// A copy of a folder of this repository.
    pub fn copy_of(folder: &str) -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let project = Self::new(&[] as &[(&str, &str)]);
        for entry in ignore::WalkBuilder::new(&source)
            .standard_filters(false)
            .build()
        {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                project.write(
                    path.strip_prefix(&source).unwrap(),
                    fs::read(&path).unwrap(),
                );
            }
        }
        project
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn make_read_only(&self, path: &str) {
        let mut permissions = fs::metadata(self.path(path)).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(self.path(path), permissions).unwrap();
    }

    pub fn bytes(&self, path: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(path)).unwrap()
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        String::from_utf8(self.bytes(path)).unwrap()
    }

    /// Every file with its content, but for those of git and msmigrate.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let walk = ignore::WalkBuilder::new(&self.root)
            .standard_filters(false)
            .filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != ".msmigrate")
            .build();
        let files = walk
            .map(|entry| entry.unwrap().into_path())
            .filter(|path| path.is_file());
        files
            .map(|path| {
                (
                    path.strip_prefix(&self.root).unwrap().into(),
                    self.bytes(&path),
                )
            })
            .collect()
    }

    /// The binary, ready to run in a folder of the project.
    pub fn command(&self, folder: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_msmigrate"), folder)
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.run_in(".", arguments)
    }

    pub fn run_in(&self, folder: &str, arguments: &[&str]) -> Output {
        Output::of(self.command(folder).args(arguments))
    }

    /// Runs from 2.4 to 2.5.
    pub fn migrate(&self, arguments: &[&str]) -> Output {
        self.migrate_in(".", arguments)
    }

    pub fn migrate_in(&self, folder: &str, arguments: &[&str]) -> Output {
        Output::of(self.command(folder).args(RANGE).args(arguments))
    }

    /// Runs from 2.4 to 2.5 in a shell, after a command such as `ulimit`.
    #[cfg(unix)]
    pub fn migrate_after(&self, setup: &str, arguments: &[&str]) -> Output {
        let script = format!("{setup} && exec \"$0\" \"$@\"");
        let mut shell = self.program("sh", ".");
        Output::of(
            shell
                .args(["-c", &script, env!("CARGO_BIN_EXE_msmigrate")])
                .args(RANGE)
                .args(arguments),
        )
    }

    /// Runs from 2.4 to 2.5 as a user whom permissions bind. Root hands the project to another user for it.
    #[cfg(target_os = "linux")]
    pub fn migrate_without_privileges(&self, arguments: &[&str]) -> Output {
        use std::os::unix::process::CommandExt;
        const NOBODY: u32 = 65534;

        if !rustix::process::geteuid().is_root() {
            return self.migrate(arguments);
        }
        // That user may not be able to reach the build folder.
        let binary = self.root.with_file_name("msmigrate");
        Output::of(
            self.program("cp", ".")
                .arg(env!("CARGO_BIN_EXE_msmigrate"))
                .arg(&binary),
        )
        .exits(0);
        Output::of(
            self.program("chown", "..")
                .args(["-R", &NOBODY.to_string(), "."]),
        )
        .exits(0);
        let mut command = self.program(binary.to_str().unwrap(), ".");
        Output::of(command.uid(NOBODY).gid(NOBODY).args(RANGE).args(arguments))
    }

    /// The folder of the only run that is recorded.
    pub fn record(&self) -> PathBuf {
        let entries = fs::read_dir(self.path(".msmigrate"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let [record] = &entries.filter(|path| path.is_dir()).collect::<Vec<_>>()[..] else {
            panic!("not one record")
        };
        record.clone()
    }

    #[cfg(unix)]
    pub fn mode(&self, path: impl AsRef<Path>) -> u32 {
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(self.path(path)).unwrap()) & 0o777
    }

    #[cfg(unix)]
    pub fn set_mode(&self, path: &str, mode: u32) {
        fs::set_permissions(
            self.path(path),
            std::os::unix::fs::PermissionsExt::from_mode(mode),
        )
        .unwrap();
    }

    /// Runs git, with no configuration of the user's, and requires success.
    #[track_caller]
    pub fn git(&self, folder: &str, arguments: &[&str]) -> Output {
        let mut git = self.program("git", folder);
        git.env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", self.path("../no-gitconfig"));
        Output::of(git.args(arguments)).exits(0)
    }

    /// Runs python3, and requires success.
    #[track_caller]
    pub fn python(&self, arguments: &[&str]) -> Output {
        Output::of(self.program("python3", ".").arg("-B").args(arguments)).exits(0)
    }

    /// Makes a folder a repository, with all its files in one commit.
    pub fn commit(&self, folder: &str) {
        self.git(folder, &["init", "-q", "-b", "main"]);
        self.git(folder, &["add", "."]);
        let author = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
        self.git(folder, &[&author[..], &["commit", "-qm", "Work"]].concat());
    }

    /// What `app/main.py` prints with the release that lies in this folder.
    pub fn printed_on(&self, release: &str) -> String {
        let code = format!("import sys; sys.path[:0] = ['{release}', 'app']; import main");
        self.python(&["-c", &code]).stdout
    }

    /// Requires that CPython compiles the file.
    #[track_caller]
    pub fn assert_compiles(&self, path: &str) {
        self.python(&[
            "-c",
            "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')",
            path,
        ]);
    }

    fn program(&self, program: &str, folder: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path(folder)).stdin(Stdio::null());
        // A terminal's or a git hook's settings must not reach the tests.
        for variable in [
            "CLICOLOR",
            "CLICOLOR_FORCE",
            "NO_COLOR",
            "GIT_DIR",
            "GIT_INDEX_FILE",
            "GIT_WORK_TREE",
        ] {
            command.env_remove(variable);
        }
        command
    }
}

pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// A patch need not be UTF-8.
    pub stdout_bytes: Vec<u8>,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            stdout_bytes: output.stdout,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code,
            Some(code),
            "stdout:\n{}\nstderr:\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn stdout_has(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text),
            "no `{text}` in stdout:\n{}",
            self.stdout
        );
        self
    }

    #[track_caller]
    pub fn stderr_has(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "no `{text}` in stderr:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}{}", self.stdout, self.stderr))
    }
}
