//! One CPython process that judges the rewritten files of all cases.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use serde_json::json;

/// It ends when its input closes, with this process.
static PYTHON: LazyLock<Mutex<Child>> = LazyLock::new(|| {
    let mut python = Command::new("python3");
    python.args(["-B", "-W", "ignore", "-c", include_str!("check_rewrite.py")]);
    python.stdin(Stdio::piped()).stdout(Stdio::piped());
    Mutex::new(python.spawn().expect("the cases need python3"))
});

/// Says if the new text does not compile, and names each comment that it lost.
pub fn check_rewrite(path: &str, before: &str, after: &str) -> Vec<String> {
    let mut python = PYTHON.lock().unwrap();
    let question = format!("{}\n", json!([path, before, after]));
    python
        .stdin
        .as_mut()
        .unwrap()
        .write_all(question.as_bytes())
        .unwrap();
    let mut answer = String::new();
    BufReader::new(python.stdout.as_mut().unwrap())
        .read_line(&mut answer)
        .unwrap();
    serde_json::from_str(&answer).unwrap()
}
