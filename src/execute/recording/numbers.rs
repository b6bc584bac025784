//! The numbers of a recorded array.

use super::format::{Data, Kind, Recording, Value};

/// The bytes of one stored number. A complex number is two of them.
pub fn word_bytes(dtype: &str) -> Option<usize> {
    match dtype {
        "bool" | "int8" | "uint8" => Some(1),
        "int16" | "uint16" | "float16" | "bfloat16" => Some(2),
        "int32" | "uint32" | "float32" | "complex64" => Some(4),
        "int64" | "uint64" | "float64" | "complex128" => Some(8),
        _ => None,
    }
}

/// The bytes of the whole array. None if its numbers cannot be stored.
pub fn full_bytes(value: &Value) -> Option<u64> {
    let words = if value.dtype.starts_with("complex") {
        2
    } else {
        1
    };
    let mut bytes = word_bytes(&value.dtype)? as u64 * words;
    for &length in &value.shape {
        bytes = bytes.checked_mul(length)?;
    }
    Some(bytes)
}

pub fn bytes<'d>(value: &Value, data: &'d Data) -> Option<&'d [u8]> {
    data.get(value.data.as_ref()?).map(Vec::as_slice)
}

pub fn decode(dtype: &str, bytes: &[u8]) -> Vec<f64> {
    fn each<const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> f64) -> Vec<f64> {
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|&word| number(word))
            .collect()
    }
    match dtype {
        "bool" | "uint8" => each(bytes, |word| u8::from_le_bytes(word).into()),
        "int8" => each(bytes, |word| i8::from_le_bytes(word).into()),
        "int16" => each(bytes, |word| i16::from_le_bytes(word).into()),
        "uint16" => each(bytes, |word| u16::from_le_bytes(word).into()),
        "int32" => each(bytes, |word| i32::from_le_bytes(word).into()),
        "uint32" => each(bytes, |word| u32::from_le_bytes(word).into()),
        "int64" => each(bytes, |word| i64::from_le_bytes(word) as f64),
        "uint64" => each(bytes, |word| u64::from_le_bytes(word) as f64),
        "float16" => each(bytes, |word| float16(u16::from_le_bytes(word))),
        "bfloat16" => each(bytes, |[low, high]| {
            f32::from_le_bytes([0, 0, low, high]).into()
        }),
        "float32" | "complex64" => each(bytes, |word| f32::from_le_bytes(word).into()),
        "float64" | "complex128" => each(bytes, f64::from_le_bytes),
        _ => Vec::new(),
    }
}

fn float16(bits: u16) -> f64 {
    let sign = if bits & 0x8000 == 0 { 1.0 } else { -1.0 };
    let fraction = f64::from(bits & 0x3ff) / 1024.0;
    match i32::from(bits >> 10 & 0x1f) {
        0 => sign * fraction * 2f64.powi(-14),
        31 if fraction == 0.0 => sign * f64::INFINITY,
        31 => f64::NAN,
        exponent => sign * (1.0 + fraction) * 2f64.powi(exponent - 15),
    }
}

/// How many arrays the limit on size has cut to a sample.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Sampling {
    /// Weights and inputs, whose first numbers are repeated to fill them.
    pub repeated: usize,
    /// Results, of which evenly spaced numbers are compared.
    pub thinned: usize,
}

impl Sampling {
    pub fn of(recording: &Recording) -> Self {
        let mut sampling = Self::default();
        // Of an optimizer only samples are ever kept.
        for subject in recording
            .subjects
            .iter()
            .filter(|subject| subject.role != super::format::Role::Optimizer)
        {
            for observation in &subject.observations {
                let values = observation.values.values();
                let count = values
                    .filter(|value| is_sample(value, &recording.data))
                    .count();
                match observation.kind {
                    Kind::Weights
                    | Kind::Buffers
                    | Kind::Variables
                    | Kind::Constants
                    | Kind::Arguments => {
                        sampling.repeated += count;
                    }
                    Kind::Input | Kind::Output | Kind::Inference => sampling.thinned += count,
                    Kind::State
                    | Kind::Gradient
                    | Kind::Step
                    | Kind::LearningRate
                    | Kind::Update => {}
                }
            }
        }
        sampling
    }
}

fn is_sample(value: &Value, data: &Data) -> bool {
    bytes(value, data).is_some_and(|bytes| Some(bytes.len() as u64) != full_bytes(value))
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn short_floats_are_decoded() {
        let bytes = [0x3c00u16, 0xc100, 0x7bff, 0x0001, 0xfc00]
            .map(u16::to_le_bytes)
            .concat();
        assert_eq!(
            decode("float16", &bytes),
            [1.0, -2.5, 65504.0, 1.0 / 16_777_216.0, f64::NEG_INFINITY]
        );
        assert!(decode("float16", &[0x00, 0x7e])[0].is_nan());
        assert_eq!(decode("bfloat16", &[0x20, 0xc0]), [-2.5]);
    }
}
