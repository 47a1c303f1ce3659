//! Image encoders: resize, crop, normalise, run.

use crate::encoder::{Encoder, fingerprint_of};
use crate::runtime::{Device, Network, Output};
use crate::{Encoded, Problem, Purpose, picture};
use exnav_item::Content;
use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;
use ort::value::Tensor;
use serde::Serialize;

const THUMBNAIL_SIDE: u32 = 384;

/// How a picture is resized before its centre is taken.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) enum Fit {
    ShortSide(u32),
    Stretch([u32; 2]),
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Preprocessing {
    /// The width and height of the graph's input.
    pub size: [u32; 2],
    pub fit: Fit,
    /// Otherwise bicubic.
    pub bilinear: bool,
    pub scale: f32,
    pub mean: [f32; 3],
    pub deviation: [f32; 3],
}

impl Preprocessing {
    /// As timm evaluates its ResNets.
    pub const IMAGENET: Self = Self {
        size: [224, 224],
        fit: Fit::ShortSide(235),
        bilinear: false,
        scale: 1.0 / 255.0,
        mean: [0.485, 0.456, 0.406],
        deviation: [0.229, 0.224, 0.225],
    };

    /// Channel by channel.
    fn tensor(&self, picture: &RgbImage) -> Result<Vec<f32>, Problem> {
        let sides = [picture.width(), picture.height()].map(f64::from);
        let resized = match self.fit {
            Fit::ShortSide(short) => {
                sides.map(|side| (side * f64::from(short) / sides[0].min(sides[1])).floor())
            }
            Fit::Stretch(size) => size.map(f64::from),
        };
        // Only the part that the crop keeps is resized.
        let [(left, width), (top, height)] = [0, 1].map(|axis| {
            let kept = f64::from(self.size[axis]).min(resized[axis]);
            let zoom = sides[axis] / resized[axis];
            let start = ((resized[axis] - kept) / 2.0).round_ties_even() * zoom;
            (start, (kept * zoom).min(sides[axis] - start - 1e-9))
        });
        let filter = if self.bilinear {
            FilterType::Bilinear
        } else {
            FilterType::CatmullRom
        };
        let pixels = resize(
            picture,
            self.size,
            ResizeOptions::new().crop(left, top, width, height),
            filter,
        )?;
        let plane = |channel: usize| {
            let gain = self.scale / self.deviation[channel];
            let offset = self.mean[channel] / self.deviation[channel];
            pixels
                .as_chunks::<3>()
                .0
                .iter()
                .map(move |pixel| f32::from(pixel[channel]) * gain - offset)
        };
        let mut tensor = Vec::with_capacity(pixels.len());
        (0..3).for_each(|channel| tensor.extend(plane(channel)));
        Ok(tensor)
    }
}

fn resize(
    picture: &RgbImage,
    [width, height]: [u32; 2],
    options: ResizeOptions,
    filter: FilterType,
) -> Result<Vec<u8>, Problem> {
    let source = ImageRef::new(
        picture.width(),
        picture.height(),
        picture.as_raw(),
        PixelType::U8x3,
    )?;
    let mut resized = Image::new(width, height, PixelType::U8x3);
    Resizer::new().resize(
        &source,
        &mut resized,
        &options.resize_alg(ResizeAlg::Convolution(filter)),
    )?;
    Ok(resized.into_vec())
}

fn thumbnail(picture: &RgbImage) -> Result<Vec<u8>, Problem> {
    let longest = picture.width().max(picture.height()).max(THUMBNAIL_SIDE);
    let shrink = |side: u32| {
        (u64::from(side) * u64::from(THUMBNAIL_SIDE) / u64::from(longest)).max(1) as u32
    };
    let [width, height] = [picture.width(), picture.height()].map(shrink);
    let pixels = resize(
        picture,
        [width, height],
        ResizeOptions::new(),
        FilterType::CatmullRom,
    )?;
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, 78).encode(
        &pixels,
        width,
        height,
        image::ExtendedColorType::Rgb8,
    )?;
    Ok(jpeg)
}

pub(crate) struct ImageEncoder {
    fingerprint: String,
    network: Network,
    output: String,
    preprocessing: Preprocessing,
}

impl Encoder for ImageEncoder {
    fn encode(&self, content: &Content, purpose: Purpose) -> Result<Encoded, Problem> {
        match content {
            Content::Image(bytes) => self.encode_image(bytes, purpose),
            _ => Err("this model reads only images".into()),
        }
    }

    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }
}

impl ImageEncoder {
    pub fn new(
        graph: Vec<u8>,
        preprocessing: Preprocessing,
        device: Device,
    ) -> Result<Self, Problem> {
        let fingerprint = fingerprint_of(&[&graph, &postcard::to_stdvec(&preprocessing)?]);
        let network = Network::new(graph, device)?;
        let [_] = network.inputs[..] else {
            return Err("its graph must have one input, the pixels".into());
        };
        let output = network.output(&["image_embeds", "pooler_output", "last_hidden_state"]);
        let output = output
            .or(network.outputs.first().cloned())
            .ok_or("its graph has no output")?;
        Ok(Self {
            fingerprint,
            network,
            output,
            preprocessing,
        })
    }

    fn encode_image(&self, bytes: &[u8], purpose: Purpose) -> Result<Encoded, Problem> {
        let [width, height] = self.preprocessing.size.map(|side| side as usize);
        let picture = picture::decode(bytes, THUMBNAIL_SIDE.max(width.max(height) as u32 * 3 / 2))?;
        let pixels =
            Tensor::from_array(([1, 3, height, width], self.preprocessing.tensor(&picture)?))?;
        let Output { shape, mut values } = self
            .network
            .run(vec![(&self.network.inputs[0], pixels.into())], &self.output)?;
        match shape[..] {
            // A transformer's first token stands for the picture.
            [_, _, size] => values.truncate(size),
            [_, _, rows, columns] => {
                values = values
                    .chunks(rows * columns)
                    .map(|map| map.iter().sum())
                    .collect()
            }
            _ => {}
        }
        let thumbnail = if purpose == Purpose::Corpus {
            thumbnail(&picture)?
        } else {
            Vec::new()
        };
        Ok(Encoded {
            vector: values,
            thumbnail,
            ..Default::default()
        })
    }
}
