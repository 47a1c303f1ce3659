//! Decodes an image as a viewer shows it: upright, in RGB, on white, and the first frame of several.

use crate::Problem;
use exnav_item::{PICTURE_FORMATS, unsupported_picture};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};
use mozjpeg::{ColorSpace, Decompress, Marker};
use std::io::{self, BufReader, Cursor, Read};

/// Above the largest phone cameras' 200 megapixels.
const PIXELS: u64 = 256_000_000;

/// A large JPEG is decoded at a fraction of its size, but with at least `short_side` pixels each way.
pub fn decode(bytes: &[u8], short_side: u32) -> Result<RgbImage, Problem> {
    let (mut picture, orientation) = match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) => jpeg(bytes, short_side)?,
        Ok(ImageFormat::Tiff) if let Some(picture) = unusual_tiff(bytes)? => picture,
        Ok(format) if format.reading_enabled() => other(bytes, format)?,
        Ok(format) => return Err(unsupported_picture(&format!("{format:?}").to_uppercase()).into()),
        Err(_) if bytes.is_empty() => return Err("the file is empty".into()),
        Err(_)
            if matches!(
                bytes.get(4..12),
                Some(b"ftypheic" | b"ftypheix" | b"ftypmif1" | b"ftypmsf1")
            ) =>
        {
            return Err(unsupported_picture("HEIC").into());
        }
        Err(_) => {
            return Err(format!(
                "the file is not an image in one of the formats {PICTURE_FORMATS}"
            )
            .into());
        }
    };
    picture.apply_orientation(orientation);
    if !picture.color().has_alpha() {
        return Ok(picture.into_rgb8());
    }
    let picture = picture.into_rgba8();
    Ok(RgbImage::from_fn(
        picture.width(),
        picture.height(),
        |x, y| {
            let [red, green, blue, alpha] = picture.get_pixel(x, y).0;
            [red, green, blue]
                .map(|value| 255 - multiply(255 - value, alpha))
                .into()
        },
    ))
}

fn multiply(a: u8, b: u8) -> u8 {
    ((u16::from(a) * u16::from(b) + 127) / 255) as u8
}

fn check_size(width: u64, height: u64) -> Result<(), Problem> {
    match width * height {
        1..=PIXELS => Ok(()),
        _ => Err(format!(
            "the image is {width} by {height} pixels, and must have from 1 to 256 million"
        )
        .into()),
    }
}

fn other(bytes: &[u8], format: ImageFormat) -> Result<(DynamicImage, Orientation), Problem> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(8 * PIXELS);
    reader.limits(limits);
    let unreadable = |error| {
        format!(
            "the {} file cannot be read: {error}",
            format.extensions_str()[0].to_uppercase()
        )
    };
    let mut decoder = reader.into_decoder().map_err(unreadable)?;
    check_size(decoder.dimensions().0.into(), decoder.dimensions().1.into())?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok((
        DynamicImage::from_decoder(decoder).map_err(unreadable)?,
        orientation,
    ))
}

/// The kinds that the `image` crate refuses or misreads: YCbCr, as scanners write, and premultiplied transparency.
fn unusual_tiff(bytes: &[u8]) -> Result<Option<(DynamicImage, Orientation)>, Problem> {
    let mut decoder = tiff::decoder::Decoder::new(Cursor::new(bytes))?;
    let is_premultiplied = matches!(decoder.colortype(), Ok(tiff::ColorType::RGBA(8)))
        && decoder.find_tag_unsigned_vec::<u16>(tiff::tags::Tag::ExtraSamples)? == Some(vec![1]);
    let is_planar =
        decoder.find_tag_unsigned::<u16>(tiff::tags::Tag::PlanarConfiguration)? == Some(2);
    if is_planar
        || !is_premultiplied && !matches!(decoder.colortype(), Ok(tiff::ColorType::YCbCr(8)))
    {
        return Ok(None);
    }
    let (width, height) = decoder.dimensions()?;
    check_size(width.into(), height.into())?;
    let orientation = decoder
        .find_tag_unsigned(tiff::tags::Tag::Orientation)?
        .and_then(Orientation::from_exif);
    let tiff::decoder::DecodingResult::U8(samples) = decoder.read_image()? else {
        return Ok(None);
    };
    let rgb = |&[luma, blue, red]: &[u8; 3]| {
        let blue = f32::from(blue) - 128.0;
        let red = f32::from(red) - 128.0;
        [1.402 * red, -0.344 * blue - 0.714 * red, 1.772 * blue]
            .map(|shift| (f32::from(luma) + shift).round() as u8)
    };
    let on_white = |&[red, green, blue, alpha]: &[u8; 4]| {
        [red, green, blue].map(|value| value.saturating_add(255 - alpha))
    };
    let pixels = match is_premultiplied {
        true => samples.as_chunks().0.iter().flat_map(on_white).collect(),
        false => samples.as_chunks().0.iter().flat_map(rgb).collect(),
    };
    let picture = RgbImage::from_raw(width, height, pixels);
    Ok(picture.map(|picture| {
        (
            picture.into(),
            orientation.unwrap_or(Orientation::NoTransforms),
        )
    }))
}

/// At the end of its input libjpeg would paint the rest of the picture grey; this makes it fail instead.
struct CutShort;

impl Read for CutShort {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("cut short"))
    }
}

fn jpeg(bytes: &[u8], short_side: u32) -> Result<(DynamicImage, Orientation), Problem> {
    let input = BufReader::with_capacity(1 << 16, bytes.chain(CutShort));
    let mut decoder = Decompress::with_markers(&[Marker::APP(1)]).from_reader(input)?;
    let (width, height) = decoder.size();
    check_size(width as u64, height as u64)?;
    let exif = decoder
        .markers()
        .find_map(|marker| marker.data.strip_prefix(b"Exif\0\0"));
    let orientation = exif
        .and_then(Orientation::from_exif_chunk)
        .unwrap_or(Orientation::NoTransforms);
    let eighths = [1, 2, 4]
        .into_iter()
        .find(|&eighths| width.min(height) * eighths / 8 >= short_side as usize * 7 / 8);
    decoder.scale(eighths.unwrap_or(8) as u8);
    let is_cmyk = matches!(
        decoder.color_space(),
        ColorSpace::JCS_CMYK | ColorSpace::JCS_YCCK
    );
    let mut started = decoder.to_colorspace(if is_cmyk {
        ColorSpace::JCS_CMYK
    } else {
        ColorSpace::JCS_RGB
    })?;
    let mut pixels: Vec<u8> = started.read_scanlines()?;
    if is_cmyk {
        // Adobe's programs, which write nearly all of these, store the inks inverted.
        pixels = pixels
            .as_chunks()
            .0
            .iter()
            .flat_map(|&[c, m, y, k]| [c, m, y].map(|ink| multiply(ink, k)))
            .collect();
    }
    let picture = RgbImage::from_raw(started.width() as u32, started.height() as u32, pixels);
    Ok((
        picture.ok_or("the JPEG file is cut short")?.into(),
        orientation,
    ))
}
