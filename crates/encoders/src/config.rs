//! Reads how to run a model from the config files of sentence-transformers and transformers.

use crate::Problem;
use crate::files::Repository;
use crate::image::{Fit, Preprocessing};
use crate::text::{Pooling, Reading};
use serde_json::Value;

/// Attention costs the square of the window, so a longer text is read in several.
const LONGEST_WINDOW: u64 = 512;

fn json(repository: &Repository, file: &str) -> Result<Value, Problem> {
    let Some(bytes) = repository.file(file)? else {
        return Ok(Value::Null);
    };
    Ok(serde_json::from_slice(&bytes).map_err(|error| format!("{file}: {error}"))?)
}

pub(crate) fn reading(repository: &Repository) -> Result<Reading, Problem> {
    let pooling = json(repository, "1_Pooling/config.json")?;
    let modes = pooling
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, on)| **on == true);
    let modes = modes
        .filter_map(|(name, _)| name.strip_prefix("pooling_mode_"))
        .chain(pooling["pooling_mode"].as_str());
    let pooling = match modes.collect::<Vec<_>>()[..] {
        [] | ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Pooling::Mean,
        ["cls" | "cls_token"] => Pooling::First,
        ["lasttoken"] => Pooling::Last,
        ["max" | "max_tokens"] => Pooling::Max,
        ref other => {
            return Err(format!("pooling by {} is not supported", other.join(" and ")).into());
        }
    };
    let modules = json(repository, "modules.json")?;
    let is_dense = |module: &Value| {
        module["type"]
            .as_str()
            .is_some_and(|kind| kind.ends_with("Dense"))
    };
    let limits = [
        json(repository, "sentence_bert_config.json")?["max_seq_length"].as_u64(),
        json(repository, "tokenizer_config.json")?["model_max_length"].as_u64(),
        json(repository, "config.json")?["max_position_embeddings"].as_u64(),
    ];
    let settings = json(repository, "config_sentence_transformers.json")?;
    let prompt = |names: &[&str]| {
        let mut names = names
            .iter()
            .copied()
            .chain(settings["default_prompt_name"].as_str());
        names
            .find_map(|name| settings["prompts"][name].as_str().filter(|p| !p.is_empty()))
            .unwrap_or_default()
            .to_owned()
    };
    Ok(Reading {
        window: limits.into_iter().flatten().fold(LONGEST_WINDOW, u64::min) as usize,
        pooling: if modules
            .as_array()
            .is_some_and(|modules| modules.iter().any(is_dense))
        {
            Pooling::InGraph
        } else {
            pooling
        },
        query_prefix: prompt(&["query"]),
        document_prefix: prompt(&["document", "passage", "corpus"]),
    })
}

pub(crate) fn preprocessing(repository: &Repository) -> Result<Preprocessing, Problem> {
    let config = json(repository, "preprocessor_config.json")?;
    let is_on = |flag: &str| config[flag] != false;
    let side = |size: &Value, name: &str| {
        size[name]
            .as_u64()
            .or(size.as_u64())
            .map(|side| side as u32)
    };
    let sides = |size: &Value| Some([side(size, "width")?, side(size, "height")?]);
    let crop = sides(&config["crop_size"]).filter(|_| is_on("do_center_crop"));
    let (size, fit) = match (
        side(&config["size"], "shortest_edge"),
        crop,
        config["crop_pct"].as_f64(),
    ) {
        (Some(short), Some(crop), _) => (crop, Fit::ShortSide(short)),
        (Some(short), None, Some(share)) if short < 384 => (
            [short; 2],
            Fit::ShortSide((f64::from(short) / share) as u32),
        ),
        _ => {
            let size = sides(&config["size"])
                .or(side(&config["size"], "shortest_edge").map(|side| [side; 2]));
            let size = size.ok_or("it needs a preprocessor_config.json that gives a size")?;
            (crop.unwrap_or(size), Fit::Stretch(size))
        }
    };
    let channels = |name: &str, default: f32| {
        let value = |channel: usize| config[name][channel].as_f64().or(config[name].as_f64());
        [0, 1, 2].map(|channel| {
            value(channel)
                .filter(|_| is_on("do_normalize"))
                .map_or(default, |value| value as f32)
        })
    };
    let scale = if is_on("do_rescale") {
        config["rescale_factor"].as_f64().unwrap_or(1.0 / 255.0)
    } else {
        1.0
    };
    let mean = channels("image_mean", 0.0);
    let deviation = channels("image_std", 1.0);
    // Pillow numbers bilinear resampling 2.
    Ok(Preprocessing {
        size,
        fit,
        bilinear: config["resample"] == 2,
        scale: scale as f32,
        mean,
        deviation,
    })
}
