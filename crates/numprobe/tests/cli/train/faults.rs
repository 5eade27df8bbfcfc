use super::{NAQANET, NUMNET_PLUS, config, workshop};
use crate::support::repository;

#[test]
fn a_wrong_config_is_refused_with_its_cause() {
    let (sandbox, good) = (workshop(), config(NAQANET, "steps = 2", "rate = 0.1"));
    for (old, new, words) in [
        ("steps", "stepz", ["train.toml", "unknown field `stepz`"]),
        ("blocks = 1", "blocks = 1\nlayers = 2", ["train.toml", "unknown field `layers`"]),
        ("format = 1", "format = 2\nnew = true", ["train.toml", "it has format 2"]),
        ("format = 1", "", ["train.toml", "`format = 1`"]),
        ("'naqanet'", "'nanet'", ["train.toml", "unknown variant `nanet`"]),
        ("heads = 2", "heads = 3", ["train.toml: [model]", "multiple of heads"]),
        ("batch = 9", "batch = 0", ["train.toml", "nonzero"]),
        ("steps = 2", "", ["[training]", "either steps or epochs"]),
        ("steps = 2", "steps = 2\nheld_out = 3", ["data.json", "leaves none to train on"]),
        ("rate = 0.1", "rate = nan", ["[optimizer]", "rate must be positive"]),
        ("glove.txt", "absent.txt", ["absent.txt", "vectors = { encoder"]),
        ("data.json", "absent.json", ["absent.json", "--data FILE"]),
    ] {
        sandbox.write("train.toml", good.replace(old, new));
        sandbox.run(&["train", "train.toml", "--out", "run"]).fails(1, &words);
    }
    // None of those has spoiled the folder.
    sandbox.train(&good, "run");
}

#[test]
fn every_config_that_is_shipped_can_be_read() {
    let configs: Vec<_> = std::fs::read_dir(repository().join("configs")).unwrap().collect();
    assert!(configs.len() >= 8);
    for entry in configs {
        numprobe_nn::train::Config::read(&entry.unwrap().path()).unwrap();
    }
}

#[test]
fn a_damaged_model_is_refused_with_its_file() {
    let sandbox = workshop();
    let predict = |model: &str| sandbox.run(&["predict", "data.json", "--model", model]);
    predict("run:bert").fails(1, &["bert: it is no folder that `numprobe train` wrote"]);
    sandbox.train(&config(NUMNET_PLUS, "steps = 1", ""), "run");
    let whole = std::fs::read(sandbox.path("run/model.safetensors")).unwrap();
    sandbox.write("run/model.safetensors", &whole[..whole.len() - 4]);
    predict("run:run").fails(1, &["model.safetensors", "its header says"]);
    let (old, mut later) = (br#"\"format\":1"#, whole.clone());
    later[whole.windows(old.len()).position(|window| window == old).unwrap() + old.len() - 1] =
        b'7';
    sandbox.write("run/model.safetensors", later);
    predict("run:run").fails(1, &["model.safetensors", "it has format 7"]);
}

#[test]
#[cfg(not(feature = "cuda"))]
fn a_device_that_the_build_lacks_is_wrong_usage() {
    let finished = workshop().run(&["train", "train.toml", "--out", "run", "--device", "cuda"]);
    finished.fails(2, &["cargo feature `cuda`"]);
}
