//! What a generated program says: which fixes it needs, how it imports, and the order of its keywords.

use fastrand::Rng;
use proptest::option;
use proptest::prelude::Strategy;
use proptest::sample::{select, subsequence};

/// Code, and how the ids of the rules that must fix it start.
/// `$a.b` is `mindspore.a.b`, and what stands between `<` and `>` is shuffled.
type Snippet = (&'static str, &'static [&'static str]);

/// A program has at most one, before all else, so that nothing stands in the way of its fix.
const SETTINGS: [Snippet; 10] = [
    ("$set_context(device_target='CPU')", &["device-target"]),
    (
        "$context.set_context(<mode=0, device_target=\"GPU\", device_id=1>)",
        &["device-target", "device-id"],
    ),
    (
        "$set_context(<mode=$GRAPH_MODE, max_call_depth=5000, deterministic='ON'>)",
        &["max-call-depth", "deterministic"],
    ),
    (
        "$context.set_context(<pynative_synchronize=True, runtime_num_threads=4>)",
        &["pynative-synchronize"],
    ),
    (
        "$set_context(<mode=0, memory_offload='OFF'>)",
        &["memory-offload"],
    ),
    (
        "$context.set_context(memory_offload='OFF')",
        &["memory-offload"],
    ),
    (
        "if wanted:\n    $context.set_context(memory_offload='OFF')",
        &["memory-offload"],
    ),
    (
        "if wanted:\n    $set_context(<mode=1, max_call_depth=depth>)\nelse:\n    depth = 0",
        &["max-call-depth"],
    ),
    (
        "$set_context(<mode=0, gpu_config={'conv_allow_tf32': False, 'matmul_allow_tf32': True}>)",
        &["gpu-conv-allow-tf32", "gpu-matmul-allow-tf32"],
    ),
    (
        "target = 'CPU'\n$set_context(<device_target=target, mode=0>)",
        &["device-target"],
    ),
];

const USES: [Snippet; 18] = [
    ("pile = $ops.pack([left, right])", &["pack-function"]),
    (
        "total = 1 + $ops.sparse_add(left, right, 0).values",
        &["sparse-add"],
    ),
    (
        "score = $nn.metrics.accuracy.Accuracy('classification')",
        &["metrics-modules"],
    ),
    (
        "clipped = $ops.composite.clip_ops.clip_by_global_norm(grads)",
        &["composite-modules"],
    ),
    (
        "$_checkparam.Validator.check_positive_int(3)",
        &["checkparam-classes"],
    ),
    (
        "product = $ops.kron(<x=left, y=right + 1>)",
        &["kron-keywords"],
    ),
    (
        "pool = $nn.MaxPool2d(2, 2, 'same', 'NHWC')",
        &["pool-data-format"],
    ),
    (
        "norm = $nn.BatchNorm3d(<num_features=8, data_format='NCDHW', eps=0.1>)",
        &["batch-norm3d-format"],
    ),
    (
        "find = $ops.SearchSorted(<out_int32=narrow, right=True>)",
        &["search-sorted-type"],
    ),
    (
        "mask = $ops.ResizeBilinear((64, 48))(logits)",
        &["resize-bilinear"],
    ),
    (
        "icon = $ops.ResizeBilinear(<size=(8, 8), align_corners=True>)(photo)",
        &["resize-bilinear"],
    ),
    (
        "def grow(x, side):\n    resize = $ops.ResizeBilinear([side, 2 * side], True)\n    return resize(x)",
        &["resize-bilinear"],
    ),
    (
        "class Enlarge($nn.Cell):\n    def __init__(self):\n        super().__init__()\n        \
         self.resize = $nn.ResizeBilinear()\n    def construct(self, x):\n        \
         return self.resize(x, <size=(5, 9), align_corners=True>)",
        &["resize-bilinear-layer"],
    ),
    (
        "grid = $Tensor(cells)\nlargest = grid.max(1, True)",
        &["tensor-max-axis"],
    ),
    (
        "row = $Tensor(cells)\nvolume = row.prod(<axis=1, keep_dims=True>)",
        &["tensor-prod"],
    ),
    (
        "data = $dataset.NumpySlicesDataset(table)\ndata = data.map(abs, <input_columns='a', column_order=['b', 'a']>)",
        &["map-selects-columns"],
    ),
    (
        "net = $nn.ReLU()\nnet.shard(plan, <device='Ascend', level=0>)",
        &["cell-shard-options"],
    ),
    (
        "model = $Model(network)\nmodel.train(10, batches)",
        &["model-train-sink"],
    ),
];

/// Code that no rule touches, and that a scan of the text could take for something else. `~` is a foreign word.
const BYSTANDERS: [&str; 5] = [
    "~ = '~'",
    "note = '# ( ; import \"'",
    "path = '\\\\'",
    "print(\"~\", [1, 2])",
    "pass",
];

/// Where the statements stand.
#[derive(Clone, Copy, Debug)]
enum Frame {
    Module,
    MainBlock,
    Function,
    FunctionWithImports,
}

#[derive(Clone, Debug)]
pub struct Program {
    snippets: Vec<Snippet>,
    frame: Frame,
}

impl Program {
    pub fn any() -> impl Strategy<Value = Self> {
        let setting = option::of(select(&SETTINGS));
        let uses = subsequence(&USES, 0..3).prop_shuffle();
        let frame = select(&[
            Frame::Module,
            Frame::MainBlock,
            Frame::Function,
            Frame::FunctionWithImports,
        ]);
        let programs = (setting, uses, frame).prop_map(|(setting, uses, frame)| Self {
            snippets: setting.into_iter().chain(uses).collect(),
            frame,
        });
        programs.prop_filter("it needs no fix", |program| !program.snippets.is_empty())
    }

    pub fn rules(&self) -> impl Iterator<Item = &'static str> {
        self.snippets
            .iter()
            .flat_map(|(_, rules)| rules.iter().copied())
    }

    /// One statement or header on each line, indented by four spaces.
    pub fn code(&self, word: &str, rng: &mut Rng) -> String {
        let (mut imports, mut body) = (Vec::new(), String::new());
        for (code, _) in &self.snippets {
            if rng.bool() {
                body += &(rng.choice(BYSTANDERS).unwrap().replace('~', word) + "\n");
            }
            body += &(spelled(&shuffled(code, rng), &mut imports, rng) + "\n");
        }
        let imports = import_lines(imports, rng);
        let indented = |code: &str| {
            code.lines()
                .map(|line| format!("    {line}\n"))
                .collect::<String>()
        };
        match self.frame {
            Frame::Module => imports + &body,
            Frame::MainBlock => format!("{imports}if __name__ == '__main__':\n{}", indented(&body)),
            Frame::Function => format!("{imports}def main():\n{}main()\n", indented(&body)),
            Frame::FunctionWithImports => {
                format!("def main():\n{}main()\n", indented(&(imports + &body)))
            }
        }
    }
}

fn shuffled(code: &str, rng: &mut Rng) -> String {
    let Some((before, rest)) = code.split_once('<') else {
        return code.into();
    };
    let (list, after) = rest.split_once('>').unwrap();
    let mut keywords: Vec<String> = Vec::new();
    for part in list.split(", ") {
        match keywords.last_mut().filter(|_| !part.contains('=')) {
            Some(unfinished) => *unfinished += &format!(", {part}"),
            None => keywords.push(part.into()),
        }
    }
    rng.shuffle(&mut keywords);
    format!("{before}{}{after}", keywords.join(", "))
}

/// The start of an import statement, and one of its names.
type Import = (String, String);

fn spelled(code: &str, imports: &mut Vec<Import>, rng: &mut Rng) -> String {
    let mut pieces = code.split('$');
    let mut result = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (path, rest) = piece.split_at(piece.find(['(', ')', ',']).unwrap());
        let parts: Vec<&str> = ["mindspore"].into_iter().chain(path.split('.')).collect();
        let is_class = |part: &&str| part.starts_with(char::is_uppercase);
        let modules = parts.iter().position(is_class).unwrap_or(parts.len() - 1);
        let taken = rng.usize(1..=modules + 1);
        let (imported, name) = (parts[..taken].join("."), parts[taken - 1]);
        let alias = if taken == 1 {
            "ms".into()
        } else {
            format!("my_{name}")
        };
        let from = format!("from {} import", parts[..taken - 1].join("."));
        let (import, root) = match (taken > modules || (taken > 1 && rng.bool()), rng.bool()) {
            (true, true) => ((from, format!("{name} as {alias}")), alias),
            (true, false) => ((from, name.into()), name.into()),
            (false, true) => (("import".into(), format!("{imported} as {alias}")), alias),
            (false, false) => (("import".into(), imported.clone()), imported),
        };
        if !imports.contains(&import) {
            imports.push(import);
        }
        result += &[&[root.as_str()], &parts[taken..]].concat().join(".");
        result += rest;
    }
    result
}

fn import_lines(mut imports: Vec<Import>, rng: &mut Rng) -> String {
    let unused = [
        ("import", "os"),
        ("from mindspore import", "Parameter"),
        ("from mindspore.ops import", "relu"),
    ];
    imports.extend(
        unused
            .into_iter()
            .filter(|_| rng.u8(..3) == 0)
            .map(|(start, name)| (start.into(), name.into())),
    );
    rng.shuffle(&mut imports);
    let mut lines: Vec<String> = Vec::new();
    for (start, name) in imports {
        match lines
            .iter_mut()
            .find(|line| line.starts_with(&start))
            .filter(|_| rng.u8(..4) > 0)
        {
            Some(line) => *line += &format!(", {name}"),
            None => lines.push(format!("{start} {name}")),
        }
    }
    lines.join("\n") + "\n"
}
