fn main() -> std::process::ExitCode {
    parsheet::cli::main(std::env::args_os()).into()
}
