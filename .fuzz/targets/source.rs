#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    msmigrate::readers::source(input);
});
