//! Turns a tree's files into items: images, or text and Markdown files.

use super::tree::{Tree, is_stray};
use crate::source::Reader;
use crate::stream::{NOT_UTF8, decode, extension, tidy};
use crate::{Encoding, Options, Result, Source, counted};
use exnav_item::{
    Content, IMAGE_BYTES, Ids, Kind, Metadata, RawItem, TEXT_BYTES, failure, unsupported_picture,
};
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

pub(crate) fn is_image(extension: &str) -> bool {
    IMAGES.contains(&extension) || UNSUPPORTED_IMAGES.contains(&extension)
}

fn is_document(extension: &str) -> bool {
    TEXTS.contains(&extension) || UNSUPPORTED_TEXTS.contains(&extension)
}

pub(crate) fn open(tree: impl Tree, options: &Options) -> Result<Source> {
    let mut names = tree.names()?;
    names.retain(|name| !name.split('/').any(|part| part != "." && is_stray(part)));
    names.sort_unstable();
    let Sorted {
        kind,
        members,
        others,
    } = sort_out(names, options.kind)?;

    let noun = if kind == Kind::Images {
        "image"
    } else {
        "text file"
    };
    let mut summary = format!("{}; ids are paths", counted(members.len(), noun));
    if let Some(example) = others.first() {
        if members.is_empty() {
            return Err(format!(
                "it holds no images and no text files, only files such as {example:?}"
            )
            .into());
        }
        summary += &format!(
            "; {} passed over, such as {example:?}",
            counted(others.len(), "other file")
        );
    }
    Ok(Source {
        kind,
        columns: Vec::new(),
        count: members.len(),
        ids: Ids::Own,
        summary,
        reader: reader(tree, members, kind, options.encoding),
    })
}

/// A tree's files, by whether they are of its kind.
struct Sorted {
    kind: Kind,
    members: Vec<String>,
    others: Vec<String>,
}

fn sort_out(names: Vec<String>, given: Option<Kind>) -> Result<Sorted> {
    let count = |test: fn(&str) -> bool| names.iter().filter(|name| test(&extension(name))).count();
    let images = count(is_image);
    let documents = count(is_document);
    // Pictures often come with a caption file each, and documents with a few figures.
    let is_mostly_images = images > 0 && 3 * images >= 2 * documents;
    let kind = given.unwrap_or(if is_mostly_images {
        Kind::Images
    } else {
        Kind::Texts
    });
    let belongs = match kind {
        Kind::Images => is_image,
        Kind::Texts => is_document,
        other => {
            return Err(
                format!("a folder holds images or texts, and cannot be read as {other}").into(),
            );
        }
    };
    // Files without an extension count where they are the rule, or where the kind was given.
    let takes_unmarked = count(str::is_empty) > images + documents || given.is_some();
    let (members, others) = names
        .into_iter()
        .partition(|name| match extension(name).as_str() {
            "" => takes_unmarked,
            extension => belongs(extension),
        });
    Ok(Sorted {
        kind,
        members,
        others,
    })
}

fn reader(
    tree: impl Tree,
    names: Vec<String>,
    kind: Kind,
    encoding: Option<&'static Encoding>,
) -> Reader {
    let limit = if kind == Kind::Images {
        IMAGE_BYTES
    } else {
        TEXT_BYTES
    };
    Box::new(move |wanted, sink| {
        let positions = (0..names.len()).filter(|&position| wanted(position));
        let names: Vec<_> = positions.map(|position| names[position].as_str()).collect();
        tree.read(&names, limit, &mut |name, bytes| {
            sink(
                match bytes.and_then(|bytes| content(name, bytes, kind, encoding)) {
                    Ok(content) => Ok(RawItem {
                        id: name.into(),
                        content,
                        metadata: Metadata::new(),
                    }),
                    Err(reason) => Err(failure(name, reason)),
                },
            )
        })
    })
}

fn content(
    name: &str,
    bytes: Vec<u8>,
    kind: Kind,
    encoding: Option<&'static Encoding>,
) -> Result<Content> {
    let extension = extension(name);
    let format = extension.to_uppercase();
    if UNSUPPORTED_IMAGES.contains(&extension.as_str()) {
        // A JPEG may be misnamed, but RAW files only look like TIFF.
        let is_misnamed =
            image::guess_format(&bytes).is_ok_and(|found| found != image::ImageFormat::Tiff);
        is_misnamed.ok_or_else(|| unsupported_picture(&format))?;
    } else if UNSUPPORTED_TEXTS.contains(&extension.as_str()) {
        return Err(format!("the {format} format is not supported; convert it to text").into());
    }
    if kind == Kind::Images {
        return Ok(Content::Image(bytes));
    }
    let mut text = String::new();
    decode(&bytes[..], encoding)
        .read_to_string(&mut text)
        .map_err(|_| format!("the text {NOT_UTF8}"))?;
    Ok(Content::Text(tidy(&text)))
}
