//! The `casejudge` command.

fn main() -> std::process::ExitCode {
    casejudge::main()
}
