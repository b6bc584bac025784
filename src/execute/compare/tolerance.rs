//! How far the numbers of each dtype may be off.

use std::collections::BTreeMap;

/// For each dtype: the default tolerance, and the distance from 1 to the next number.
const FLOATS: [(&str, f64, f64); 4] = [
    ("float64", 1e-6, f64::EPSILON),
    ("float32", 1e-4, 1.2e-7),
    ("float16", 1e-2, 9.8e-4),
    ("bfloat16", 5e-2, 7.9e-3),
];

/// Relative ones. Whole numbers have none.
#[derive(Clone, serde::Serialize)]
pub struct Tolerances(BTreeMap<&'static str, f64>);

impl Tolerances {
    pub fn new(overrides: &[(&'static str, f64)]) -> Self {
        let defaults = FLOATS
            .iter()
            .map(|&(dtype, tolerance, _)| (dtype, tolerance));
        Self(defaults.chain(overrides.iter().copied()).collect())
    }

    pub fn of(&self, dtype: &str) -> Option<f64> {
        self.0.get(real_part(dtype)).copied()
    }
}

/// Reads `float32=1e-3`.
pub fn parse(text: &str) -> Result<(&'static str, f64), String> {
    let (name, number) = text
        .split_once('=')
        .ok_or("write a dtype and a number, as in `float32=1e-3`")?;
    let known = FLOATS.iter().find(|(dtype, ..)| *dtype == name);
    let (dtype, ..) = known.ok_or("the dtype is one of float64, float32, float16 and bfloat16")?;
    match number.parse::<f64>() {
        Ok(tolerance) if tolerance > 0.0 && tolerance.is_finite() => Ok((dtype, tolerance)),
        _ => Err(format!("`{number}` is not a positive number")),
    }
}

pub fn epsilon(dtype: &str) -> f64 {
    FLOATS
        .iter()
        .find(|(name, ..)| *name == real_part(dtype))
        .map_or(0.0, |&(_, _, epsilon)| epsilon)
}

fn real_part(dtype: &str) -> &str {
    match dtype {
        "complex64" => "float32",
        "complex128" => "float64",
        other => other,
    }
}
