use std::process::ExitCode;

// The system's allocator gives large tensors back at once, and then pays for their pages again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    #[cfg(feature = "nn")]
    numprobe_nn::prepare_process();
    numprobe::__main()
}
