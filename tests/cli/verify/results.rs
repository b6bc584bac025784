//! What `verify` finds, and how it tells it.

use serde_json::{Value, json};

use super::{TRAIN, project, record, recorded, verify};

const JSON: &[&str] = &["--format", "json"];

/// The only difference that a change of the library causes.
fn difference(change: &str) -> Value {
    let result = verify(&recorded(), change, JSON, TRAIN).exits(1).json();
    assert_eq!(result["verdict"], "differs");
    assert_eq!(
        result["differences"].as_array().unwrap().len(),
        1,
        "{result:#}"
    );
    result["differences"][0].clone()
}

#[test]
fn random_weights_inputs_and_dropout_are_no_difference() {
    insta::assert_snapshot!(verify(&recorded(), "", &[], TRAIN).exits(0).stdout);
}

#[test]
fn the_innermost_cell_is_named_with_its_line() {
    let found = difference("division");
    assert_eq!(found["cell"], "Net.block.positions");
    assert_eq!(
        (&found["path"], &found["line"]),
        (&json!("model.py"), &json!(5))
    );
    assert_eq!(found["mismatch"]["kind"], "values");
    verify(&recorded(), "copy", &[], TRAIN).stdout_has("the cell is made at model.py:35");
}

#[test]
fn state_that_leaks_shows_in_the_second_call() {
    let found = difference("copy");
    assert_eq!(
        (&found["cell"], &found["call"]),
        (&json!("Net.memory"), &json!(2))
    );
}

#[test]
fn gradients_are_compared() {
    let result = verify(&recorded(), "gradient", JSON, TRAIN).exits(1).json();
    let found = &result["differences"][0];
    assert_eq!(
        (&found["cell"], &found["aspect"]),
        (&json!("Net.block.scale"), &json!("gradient"))
    );
}

#[test]
fn learning_rates_and_updates_are_compared() {
    let found = difference("schedule");
    assert_eq!(
        (&found["aspect"], &found["call"]),
        (&json!("learning_rate"), &json!(2))
    );
    let found = difference("update");
    assert_eq!(
        (&found["aspect"], &found["cell"]),
        (&json!("update"), &json!("SGD"))
    );
}

#[test]
fn a_cell_that_raises_is_named_and_its_message_stays_text() {
    let project = recorded();
    verify(&project, "raise", &["--report", "page.html"], TRAIN)
        .exits(1)
        .stdout_has("model.py:24: `Net.block.scale` (Scale) differs")
        .stdout_has("the command exits with 1, and did not before");
    let page = project.read("page.html");
    assert!(page.contains("no longer &lt;b&gt;supported") && !page.contains("<b>supported"));
}

#[test]
fn the_page_has_a_bar_for_each_layer() {
    let project = recorded();
    verify(&project, "division", &["--report", "page.html"], TRAIN).exits(1);
    let page = project.read("page.html");
    assert!(
        page.contains("<title>Net.block.scale (Scale): exactly the same</title>"),
        "{page}"
    );
    assert!(page.contains("times the tolerance</title>") && page.contains("model.py:5"));
}

#[test]
fn a_tolerance_can_be_widened() {
    let project = recorded();
    verify(&project, "rounding", &[], TRAIN)
        .exits(1)
        .stdout_has("tolerance 1e-6");
    verify(
        &project,
        "rounding",
        &["--tolerance", "float64=2e-6"],
        TRAIN,
    )
    .exits(1)
    .stdout_has("may be rounding");
    verify(
        &project,
        "rounding",
        &["--tolerance", "float64=1e-4"],
        TRAIN,
    )
    .exits(0);
    verify(&project, "", &["--tolerance", "int8=1"], TRAIN)
        .exits(2)
        .stderr_has("float32");
}

#[test]
fn a_finding_in_the_cell_explains_its_difference() {
    let project = recorded();
    let model = project
        .read("model.py")
        .replace("index / 2", "index / 2 if x else toy.shifted()");
    project.write("model.py", model);
    verify(&project, "division", &[], TRAIN)
        .exits(1)
        .stdout_has("model.py:6: [shifted]");
}

#[test]
fn comparing_nothing_is_no_success() {
    let project = recorded();
    let idle = &["python3", "-c", "import toy"];
    verify(&project, "", &[], idle)
        .exits(2)
        .stdout_has("Compared nothing")
        .stderr_has("none of the recorded calls");
    verify(&project, "", &[], &["python3", "-c", "pass"])
        .exits(2)
        .stderr_has("has loaded Toy");
    verify(&project, "", &[], &["python3", "-I", "-c", "pass"])
        .exits(2)
        .stderr_has("PYTHONPATH");
    record(&project, &[], idle)
        .exits(0)
        .stderr_has("will have nothing to compare");
    verify(&project, "", &[], idle).exits(2);
}

#[test]
fn a_network_that_is_no_longer_called_is_told() {
    let project = project();
    project.write("both.py", "import toy, train\ntoy.Scale(2)(toy.noise(2))\n");
    record(&project, &[], &["python3", "both.py", "1"]).exits(0);
    verify(&project, "", &[], TRAIN)
        .stdout_has("Not compared, since this run did not call them")
        .stdout_has("`Scale`");
}

#[test]
fn exactly_the_tests_that_passed_and_now_fail_are_listed() {
    let project = project();
    project.write(
        "test_toy.py",
        r#"import unittest
import toy

class Cases(unittest.TestCase):
    def test_stays(self):
        pass

    def test_never_passed(self):
        self.fail()

    def test_is_mended(self):
        self.assertEqual(toy.__version__, "2.0.0")

    def test_breaks(self):
        self.assertEqual((toy.Tensor([3], "int64") / 2).numbers, [1])
"#,
    );
    let tests = &["python3", "-m", "unittest", "test_toy"];
    record(&project, &[], tests)
        .exits(0)
        .stderr_has("4 tests")
        .stderr_has("exited with 1");
    let result = verify(&project, "division", JSON, tests).exits(1).json();
    let [failing] = &result["failing_tests"].as_array().unwrap()[..] else {
        panic!("{result:#}")
    };
    assert_eq!(failing["id"], "test_toy.Cases.test_breaks");
    assert_eq!(
        failing["failure"]["place"],
        json!({"path": "test_toy.py", "line": 15})
    );
    verify(&project, "", &[], tests)
        .exits(0)
        .stdout_has("2 tests");
}
