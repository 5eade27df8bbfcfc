//! Compiles the kernels of the feature `cuda`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "cuda")]
    cudaforge::KernelBuilder::new()
        .source_files(["src/engine/ops/cuda/kernels.cu"])
        .watch(["src/engine/ops/cuda"])
        .args(["-std=c++17", "-O3"])
        .build_ptx()
        .expect("nvcc should compile the kernels");
}
