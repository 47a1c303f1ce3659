//! From the contract's `Content` to an item's.

use exnav_item::Content;
use exnav_proto as proto;

pub(crate) fn from_proto(content: Option<proto::Content>) -> Result<Content, String> {
    match content.and_then(|content| content.content) {
        Some(proto::content::Content::Text(text)) => Ok(Content::Text(text)),
        Some(proto::content::Content::Image(bytes)) => Ok(Content::Image(bytes)),
        Some(proto::content::Content::Vector(vector)) => Content::vector(vector.values),
        None => Ok(Content::Cells),
    }
}
