use std::fmt;
use std::sync::Arc;

const EXTENSIONS: [(&str, &str); 10] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("svg", "image/svg+xml"),
    ("mp3", "audio/mp3"),
    ("wav", "audio/wav"),
    ("mp4", "video/mp4"),
    ("pdf", "application/pdf"),
];

/// An image or a document: bytes with their type, or a URL. Cloning it is cheap.
///
/// As text, which is how the catalog, `promptc` and serde take it, it is a URL, perhaps a `data:` one.
/// A type may stand before the URL, with a space between.
#[derive(Clone, PartialEq, Eq)]
pub struct Media(Arc<str>);

/// Media at its place in a message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attachment {
    /// The byte offset in the message's text at which it stands.
    pub offset: usize,
    /// The image or document.
    pub media: Media,
}

impl Media {
    /// `bytes` of a type such as `image/png`. Needs the `reply` feature.
    #[cfg(feature = "media")]
    pub fn bytes(media_type: &str, bytes: impl AsRef<[u8]>) -> Self {
        use base64::Engine as _;
        Self::url(format!(
            "data:{media_type};base64,{}",
            base64::engine::general_purpose::STANDARD.encode(bytes)
        ))
    }

    /// What the provider fetches from `url`. Its type is taken from its extension.
    pub fn url(url: impl Into<String>) -> Self {
        Self(url.into().into())
    }

    /// The same, for a URL whose extension does not give its type.
    pub fn url_with_type(media_type: &str, url: &str) -> Self {
        Self::url(format!("{media_type} {url}"))
    }

    fn parts(&self) -> (Option<&str>, &str) {
        match self.0.split_once(' ') {
            Some((media_type, url)) if !media_type.contains(':') => (Some(media_type), url),
            _ => (None, &self.0),
        }
    }

    /// The URL, which for bytes is a `data:` one.
    pub fn as_url(&self) -> &str {
        self.parts().1
    }

    /// The bytes in base 64, if it has bytes.
    pub fn base64(&self) -> Option<&str> {
        Some(self.as_url().strip_prefix("data:")?.split_once(";base64,")?.1)
    }

    /// Its type, if that is known.
    pub fn media_type(&self) -> Option<&str> {
        let (given, url) = self.parts();
        if let Some(rest) = url.strip_prefix("data:") {
            return rest.split([';', ',']).next();
        }
        let extension = url.split(['?', '#']).next()?.rsplit('.').next()?;
        given.or_else(|| Some(EXTENSIONS.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension))?.1))
    }
}

impl fmt::Display for Media {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Media {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.base64() {
            Some(data) => write!(
                f,
                "Media({:?}, {} bytes)",
                self.media_type().unwrap_or_default(),
                data.trim_end_matches('=').len() * 3 / 4
            ),
            None => write!(f, "Media({:?})", self.0),
        }
    }
}
