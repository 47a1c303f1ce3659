//! Sentence encoders. A text longer than the model's window is read in several, and their vectors averaged.

use crate::encoder::{Encoder, fingerprint_of};
use crate::runtime::{Device, Network, Output};
use crate::{Encoded, Problem, Purpose};
use exnav_index::lexical;
use exnav_index::simd::{add_scaled, normalise};
use exnav_item::Content;
use ort::value::Tensor;
use serde::Serialize;
use tokenizers::{EncodeOptions, Override, Tokenizer};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// How many windows of one text are read.
const WINDOWS: usize = 16;
/// Far more than those windows hold; it spares tokenizing the rest of a book.
const TOKENIZED_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) enum Pooling {
    Mean,
    First,
    Last,
    Max,
    /// The graph must give the sentence's vector itself, as there are layers after the pooling.
    InGraph,
}

#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct Reading {
    /// In tokens, with the special ones.
    pub window: usize,
    pub pooling: Pooling,
    pub query_prefix: String,
    pub document_prefix: String,
}

impl Reading {
    pub fn mean_of(window: usize) -> Self {
        Self {
            window,
            pooling: Pooling::Mean,
            query_prefix: String::new(),
            document_prefix: String::new(),
        }
    }
}

pub(crate) struct TextEncoder {
    fingerprint: String,
    network: Network,
    output: String,
    tokenizer: Tokenizer,
    reading: Reading,
    /// The special tokens before and after each window.
    frame: [Vec<i64>; 2],
}

impl Encoder for TextEncoder {
    fn encode(&self, content: &Content, purpose: Purpose) -> Result<Encoded, Problem> {
        match content {
            Content::Text(text) => self.encode_text(text, purpose),
            _ => Err("this model reads only texts".into()),
        }
    }

    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }
}

impl TextEncoder {
    pub fn new(
        graph: Vec<u8>,
        tokenizer: &[u8],
        reading: Reading,
        device: Device,
    ) -> Result<Self, Problem> {
        let fingerprint = fingerprint_of(&[&graph, tokenizer, &postcard::to_stdvec(&reading)?]);
        let network = Network::new(graph, device)?;
        let output = match network.output(&["sentence_embedding", "text_embeds"]) {
            Some(pooled) => pooled,
            None if reading.pooling == Pooling::InGraph => {
                return Err("its graph leaves out its dense layers".into());
            }
            None => network
                .output(&["last_hidden_state", "token_embeddings"])
                .ok_or("its graph gives no token vectors")?,
        };
        let tokenizer = tokenizers::from_bytes(tokenizer)?;
        let framed = tokens(&tokenizer, "a", true)?;
        let bare = tokens(&tokenizer, "a", false)?;
        let start = framed
            .windows(bare.len().max(1))
            .position(|window| window == bare)
            .ok_or("its tokenizer reads nothing")?;
        let frame = [
            framed[..start].to_vec(),
            framed[start + bare.len()..].to_vec(),
        ];
        let encoder = Self {
            fingerprint,
            network,
            output,
            tokenizer,
            reading,
            frame,
        };
        encoder.encode_text("a trial run", Purpose::Query)?;
        Ok(encoder)
    }

    fn encode_text(&self, text: &str, purpose: Purpose) -> Result<Encoded, Problem> {
        let prefix = if purpose == Purpose::Query {
            &self.reading.query_prefix
        } else {
            &self.reading.document_prefix
        };
        let read = &text[..text.floor_char_boundary(TOKENIZED_BYTES)];
        let all = tokens(&self.tokenizer, &format!("{prefix}{read}"), false)?;
        let prefix_length = if prefix.is_empty() {
            0
        } else {
            tokens(&self.tokenizer, prefix.trim_end(), false)?.len()
        };
        let (prefix, body) = all.split_at(prefix_length.min(all.len()));
        let room = self
            .reading
            .window
            .saturating_sub(prefix.len() + self.frame[0].len() + self.frame[1].len())
            .max(1);
        let kept = &body[..body.len().min(WINDOWS * room)];
        let mut vector = Vec::new();
        let windows = kept.len().div_ceil(room).max(1);
        for at in 0..windows {
            let window = &kept[at * kept.len() / windows..(at + 1) * kept.len() / windows];
            let pooled = self.window(&[&self.frame[0], prefix, window, &self.frame[1]].concat())?;
            vector.resize(pooled.len(), 0.0);
            add_scaled(&mut vector, 1.0f32, &pooled);
        }
        let shortened = kept.len() < body.len() || read.len() < text.len();
        // An accent may be typed as one character or as two.
        let terms = lexical::terms(text.nfc().collect::<String>().unicode_words());
        Ok(Encoded {
            vector,
            terms,
            shortened,
            ..Default::default()
        })
    }

    fn window(&self, ids: &[i64]) -> Result<Vec<f32>, Problem> {
        let input = |name: &str| match name {
            "input_ids" => Ok(ids.to_vec()),
            "attention_mask" => Ok(vec![1; ids.len()]),
            "token_type_ids" => Ok(vec![0; ids.len()]),
            "position_ids" => Ok((0..ids.len() as i64).collect()),
            other => Err(format!("its graph has an unknown input, {other}")),
        };
        let mut inputs = Vec::new();
        for name in &self.network.inputs {
            inputs.push((
                name.as_str(),
                Tensor::from_array(([1, ids.len()], input(name)?))?.into(),
            ));
        }
        let Output { shape, values } = self.network.run(inputs, &self.output)?;
        let mut rows = values.chunks(shape.last().copied().unwrap_or(1).max(1));
        let mut pooled = rows.next().unwrap_or_default().to_vec();
        match self.reading.pooling {
            Pooling::Mean => rows.for_each(|row| add_scaled(&mut pooled, 1.0f32, row)),
            Pooling::Max => rows.for_each(|row| {
                pooled
                    .iter_mut()
                    .zip(row)
                    .for_each(|(most, value)| *most = most.max(*value))
            }),
            Pooling::Last => pooled = rows.last().map_or(pooled, <[f32]>::to_vec),
            Pooling::First | Pooling::InGraph => {}
        }
        normalise(&mut pooled);
        Ok(pooled)
    }
}

/// A tokenizer's own padding and truncation are turned off: MiniLM's cut at 128 tokens, though it reads 256.
fn tokens(
    tokenizer: &Tokenizer,
    text: &str,
    add_special_tokens: bool,
) -> Result<Vec<i64>, Problem> {
    let mut options = EncodeOptions::default();
    (
        options.add_special_tokens,
        options.padding,
        options.truncation,
    ) = (add_special_tokens, Override::Off, Override::Off);
    Ok(tokenizer
        .encode(text, &options)
        .wait()?
        .iter()
        .flat_map(|encoding| encoding.ids())
        .map(|&id| id.into())
        .collect())
}
