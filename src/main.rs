use std::process::ExitCode;

fn main() -> ExitCode {
    msmigrate::cli::runtime::start(msmigrate::cli::run).into()
}
