//! The real models, against vectors that `tests/reference/encoders.py` computed with PyTorch.

use exnav_encoders::{Device, Encoded, Encoders, Purpose, picture};
use exnav_index::simd::dot;
use exnav_item::{Content, Kind};
use image::{DynamicImage, ImageEncoder, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

static ENCODERS: LazyLock<Encoders> =
    LazyLock::new(|| Encoders::new(cache(), Device::Cpu, 1).unwrap());

fn cache() -> PathBuf {
    dirs::cache_dir().unwrap().join("exnav")
}

fn reference(file: &str) -> Vec<u8> {
    std::fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/reference")
            .join(file),
    )
    .unwrap()
}

fn encode(model: &str, content: &Content, purpose: Purpose) -> Encoded {
    let kind = if matches!(content, Content::Text(_)) {
        Kind::Texts
    } else {
        Kind::Images
    };
    ENCODERS
        .model(model, kind)
        .unwrap()
        .unwrap()
        .encode(content, purpose)
        .unwrap()
}

fn text(model: &str, text: &str) -> Encoded {
    encode(model, &Content::Text(text.into()), Purpose::Corpus)
}

#[test]
fn the_encoders_agree_with_pytorch() {
    let vectors: BTreeMap<String, BTreeMap<String, Vec<f32>>> =
        serde_json::from_slice(&reference("vectors.json")).unwrap();
    for (model, least) in [
        ("minilm-fp32", 0.999),
        ("minilm", 0.97),
        ("resnet18-fp32", 0.99),
        ("resnet18", 0.97),
        ("resnet50", 0.99),
    ] {
        for (input, expected) in &vectors[model.trim_end_matches("-fp32")] {
            let content = if model.starts_with("minilm") {
                Content::Text(input.clone())
            } else {
                Content::Image(reference(input))
            };
            let cosine = dot(&encode(model, &content, Purpose::Corpus).vector, expected)
                / dot(expected, expected).sqrt();
            assert!(cosine >= least, "{model} on {input:.30}: {cosine}");
        }
    }
}

#[test]
fn a_long_text_is_read_in_windows_and_never_cut_in_silence() {
    let [opening, ending] = [
        "The committee reviewed the harbour plans. ",
        "Penguins huddle to survive the winter. ",
    ];
    let short = text("minilm", &opening.repeat(40));
    let long = text("minilm", &(opening.repeat(40) + &ending.repeat(40)));
    let penguins = text("minilm", ending).vector;
    assert!(dot(&long.vector, &penguins) > dot(&short.vector, &penguins) + 0.2);
    let book = text("minilm", &(opening.repeat(700) + "zebra"));
    assert!(book.shortened && !long.shortened);
    assert!(
        book.terms
            .iter()
            .any(|term| term.number == text("minilm", "Zebra").terms[0].number)
    );
}

#[test]
fn an_accent_typed_as_two_characters_gives_the_same_keywords() {
    assert_eq!(
        text("minilm", "Re\u{301}sume\u{301}s").terms,
        text("minilm", "R\u{e9}sum\u{e9}s").terms
    );
}

#[test]
fn a_model_in_a_folder_runs_as_its_config_files_say() {
    let pinned = text("minilm-fp32", "query: lost parcel").vector;
    let folder = |files: &[(&str, &str)]| {
        let folder = tempfile::tempdir().unwrap();
        let minilm =
            cache().join("Xenova/all-MiniLM-L6-v2/751bff37182d3f1213fa05d7196b954e230abad9");
        std::fs::create_dir(folder.path().join("1_Pooling")).unwrap();
        ["onnx", "tokenizer.json"].iter().for_each(|name| {
            std::os::unix::fs::symlink(minilm.join(name), folder.path().join(name)).unwrap()
        });
        files
            .iter()
            .for_each(|(name, content)| std::fs::write(folder.path().join(name), content).unwrap());
        folder
    };
    let prefixed = folder(&[(
        "config_sentence_transformers.json",
        r#"{"prompts": {"query": "query: ", "passage": "passage: "}}"#,
    )]);
    let query = encode(
        prefixed.path().to_str().unwrap(),
        &Content::Text("lost parcel".into()),
        Purpose::Query,
    );
    assert!(dot(&query.vector, &pinned) > 0.9999);
    assert!(
        dot(
            &text(prefixed.path().to_str().unwrap(), "lost parcel").vector,
            &pinned
        ) < 0.99
    );
    let first_token = folder(&[(
        "1_Pooling/config.json",
        r#"{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}"#,
    )]);
    assert!(
        dot(
            &text(first_token.path().to_str().unwrap(), "query: lost parcel").vector,
            &pinned
        ) < 0.9
    );
    let fingerprint = |name: &str| {
        ENCODERS
            .model(name, Kind::Texts)
            .unwrap()
            .unwrap()
            .fingerprint()
            .to_owned()
    };
    assert_ne!(
        fingerprint(first_token.path().to_str().unwrap()),
        fingerprint("minilm-fp32")
    );
}

fn saved(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Red on the left, and blue on the right.
fn halves() -> RgbImage {
    RgbImage::from_fn(64, 32, |x, _| {
        Rgb(if x < 32 { [250, 0, 0] } else { [0, 0, 250] })
    })
}

fn is_near(pixel: &Rgb<u8>, expected: [u8; 3]) -> bool {
    pixel
        .0
        .iter()
        .zip(expected)
        .all(|(value, expected)| value.abs_diff(expected) < 12)
}

#[test]
fn pictures_are_read_as_a_viewer_shows_them() {
    let formats = [
        ImageFormat::Jpeg,
        ImageFormat::Png,
        ImageFormat::Gif,
        ImageFormat::WebP,
        ImageFormat::Tiff,
        ImageFormat::Bmp,
    ];
    let deep = saved(DynamicImage::from(halves()).into_rgb16(), ImageFormat::Png);
    for bytes in formats
        .map(|format| saved(halves(), format))
        .into_iter()
        .chain([deep])
    {
        let picture = picture::decode(&bytes, 224).unwrap();
        assert!(
            is_near(picture.get_pixel(4, 4), [250, 0, 0])
                && is_near(picture.get_pixel(60, 4), [0, 0, 250])
        );
        assert!(
            std::panic::catch_unwind(
                || picture::decode(&bytes[..bytes.len() * 2 / 3], 224).is_err()
            )
            .unwrap_or(true)
        );
    }
    let clear = picture::decode(
        &saved(
            RgbaImage::from_pixel(2, 2, Rgba([0, 0, 0, 0])),
            ImageFormat::Png,
        ),
        224,
    )
    .unwrap();
    assert_eq!(clear.get_pixel(0, 0).0, [255; 3]);

    let mut premultiplied = std::io::Cursor::new(Vec::new());
    let mut tiff = tiff::encoder::TiffEncoder::new(&mut premultiplied).unwrap();
    let mut page = tiff
        .new_image::<tiff::encoder::colortype::RGBA8>(1, 1)
        .unwrap();
    page.encoder()
        .write_tag(tiff::tags::Tag::ExtraSamples, 1u16)
        .unwrap();
    page.write_data(&[0, 0, 128, 128]).unwrap();
    assert_eq!(
        picture::decode(premultiplied.get_ref(), 224)
            .unwrap()
            .get_pixel(0, 0)
            .0,
        [127, 127, 255]
    );

    let mut turned = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut turned);
    encoder
        .set_exif_metadata(
            b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into(),
        )
        .unwrap();
    encoder.encode_image(&halves()).unwrap();
    let upright = picture::decode(&turned, 224).unwrap();
    assert!(upright.dimensions() == (32, 64) && is_near(upright.get_pixel(4, 60), [0, 0, 250]));
}

#[test]
fn unreadable_pictures_say_why() {
    let mut huge = saved(halves(), ImageFormat::Jpeg);
    let frame = huge
        .windows(2)
        .position(|marker| marker == [0xff, 0xc0])
        .unwrap();
    huge[frame + 5..frame + 9].fill(0xee);
    let encoder = ENCODERS.model("resnet18", Kind::Images).unwrap().unwrap();
    let cases = [
        (&b""[..], "empty"),
        (b"\0\0\0\x18ftypheic\0\0\0\0", "HEIC"),
        (b"<html>", "not an image"),
        (&huge, "256 million"),
        (&reference("wide.jpg")[..4000], "cut short"),
    ];
    for (bytes, cause) in cases {
        let reason = encoder
            .encode(&Content::Image(bytes.into()), Purpose::Corpus)
            .err()
            .unwrap();
        assert!(reason.contains(cause), "{reason}");
    }
    for (width, height) in [(1, 1), (3000, 1), (1, 3000)] {
        encoder
            .encode(
                &Content::Image(saved(RgbImage::new(width, height), ImageFormat::Png)),
                Purpose::Corpus,
            )
            .unwrap();
    }
}

#[test]
fn a_tokenizer_may_replace_by_a_regular_expression() {
    let expected = text("minilm-fp32", "order number is late").vector;
    let minilm = cache().join("Xenova/all-MiniLM-L6-v2/751bff37182d3f1213fa05d7196b954e230abad9");
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(minilm.join("onnx"), folder.path().join("onnx")).unwrap();
    let mut tokenizer: serde_json::Value =
        serde_json::from_slice(&std::fs::read(minilm.join("tokenizer.json")).unwrap()).unwrap();
    let replace = serde_json::json!({ "type": "Replace", "pattern": { "Regex": "[0-9]{2,}" }, "content": "number" });
    tokenizer["normalizer"] = serde_json::json!({ "type": "Sequence", "normalizers": [replace, tokenizer["normalizer"]] });
    std::fs::write(folder.path().join("tokenizer.json"), tokenizer.to_string()).unwrap();
    assert!(
        dot(
            &text(folder.path().to_str().unwrap(), "order 4711 is late").vector,
            &expected
        ) > 0.9999
    );
}
