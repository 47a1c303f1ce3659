//! A folder of images, or of text and Markdown files.

use super::stream::{NOT_UTF8, decode, tidy};
use super::trees::{Tree, is_stray};
use super::{Content, Options, RawItem, Result, Sink, Source, counted, extension};
use crate::encoders::picture;
use crate::item::{IMAGE_BYTES, TEXT_BYTES, failure};
use exnav_store::{Ids, Kind};
use std::io::Read;

const IMAGES: [&str; 11] = [
    "jpg", "jpeg", "jpe", "jfif", "png", "apng", "gif", "webp", "tif", "tiff", "bmp",
];
const UNSUPPORTED_IMAGES: [&str; 15] = [
    "heic", "heif", "avif", "jxl", "jp2", "svg", "psd", "dng", "cr2", "cr3", "nef", "arw", "raf",
    "orf", "rw2",
];
const TEXTS: [&str; 6] = ["txt", "text", "md", "markdown", "mdx", "rst"];
const UNSUPPORTED_TEXTS: [&str; 8] = ["pdf", "doc", "docx", "odt", "rtf", "html", "htm", "epub"];

pub(super) fn is_image(extension: &str) -> bool {
    IMAGES.contains(&extension) || UNSUPPORTED_IMAGES.contains(&extension)
}

fn is_document(extension: &str) -> bool {
    TEXTS.contains(&extension) || UNSUPPORTED_TEXTS.contains(&extension)
}

pub(super) fn open(mut tree: Tree, options: &Options) -> Result<Source> {
    let mut names = std::mem::take(&mut tree.names);
    names.retain(|name| !name.split('/').any(|part| part != "." && is_stray(part)));
    names.sort_unstable();
    let count = |test: fn(&str) -> bool| names.iter().filter(|name| test(&extension(name))).count();
    let images = count(is_image);
    let documents = count(is_document);
    let unmarked = count(str::is_empty);
    // Pictures often come with a caption file each, and documents with a few figures.
    let kind = options
        .kind
        .unwrap_or(if 3 * images >= 2 * documents && images > 0 {
            Kind::Images
        } else {
            Kind::Texts
        });
    let (belongs, noun, limit): (fn(&str) -> bool, _, _) = match kind {
        Kind::Images => (is_image, "image", IMAGE_BYTES),
        Kind::Texts => (is_document, "text file", TEXT_BYTES),
        other => {
            return Err(
                format!("a folder holds images or texts, and cannot be read as {other}").into(),
            );
        }
    };
    // Files without an extension count where they are the rule, or where the kind was given.
    let takes_unmarked = unmarked > images + documents || options.kind.is_some();
    let (names, others): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| {
        belongs(&extension(name)) || takes_unmarked && extension(name).is_empty()
    });
    let mut summary = format!("{}; ids are paths", counted(names.len(), noun));
    match others.first() {
        Some(example) if names.is_empty() => {
            return Err(format!(
                "it holds no images and no text files, only files such as {example:?}"
            )
            .into());
        }
        Some(example) => {
            summary += &format!(
                "; {} passed over, such as {example:?}",
                counted(others.len(), "other file")
            )
        }
        None => {}
    }
    let (count, encoding) = (names.len(), options.encoding);
    let content = move |name: &str, bytes: Vec<u8>| -> Result<Content> {
        match extension(name) {
            format
                if UNSUPPORTED_IMAGES.contains(&format.as_str())
                    && image::guess_format(&bytes).is_ok_and(|f| f != image::ImageFormat::Tiff) =>
            {
                Ok(Content::Image(bytes))
            }
            format if UNSUPPORTED_IMAGES.contains(&format.as_str()) => {
                Err(picture::unsupported(&format.to_uppercase()))
            }
            format if UNSUPPORTED_TEXTS.contains(&format.as_str()) => Err(format!(
                "the {} format is not supported; convert it to text",
                format.to_uppercase()
            )
            .into()),
            _ if kind == Kind::Images => Ok(Content::Image(bytes)),
            _ => {
                let mut text = String::new();
                decode(&bytes[..], encoding)
                    .read_to_string(&mut text)
                    .map_err(|_| format!("the text {NOT_UTF8}"))?;
                Ok(Content::Text(tidy(&text)))
            }
        }
    };
    let reader = Box::new(move |sink: Sink| {
        tree.read(&names, limit, |name, bytes| {
            let content = bytes
                .and_then(|bytes| content(name, bytes))
                .map_err(|reason| failure(name, reason));
            sink(content.map(|content| RawItem {
                id: name.into(),
                content,
                metadata: Default::default(),
            }))
        })
    });
    Ok(Source {
        kind,
        columns: Vec::new(),
        count,
        ids: Ids::Own,
        summary,
        reader,
    })
}
