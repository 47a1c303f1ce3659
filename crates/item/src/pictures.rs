//! The picture formats that ExNav reads, as the readers and the encoders both name them.

pub const PICTURE_FORMATS: &str = "JPEG, PNG, GIF, WebP, TIFF and BMP";

pub fn unsupported_picture(format: &str) -> String {
    format!("the {format} format is not supported; convert it to one of {PICTURE_FORMATS}")
}
