//! Images that people send with their prompts.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};
use troupe_protocol::method::Image;
use troupe_protocol::{ErrorCode, ImageId, Result};

use crate::Host;

const LARGEST_MIB: usize = 8;
const MEDIA_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

impl Host {
    pub(crate) async fn put_image(&self, base64: &str) -> Result<ImageId> {
        let bytes = BASE64_STANDARD
            .decode(base64)
            .map_err(|error| ErrorCode::InvalidInput.because(format!("The image is not Base64: {error}.")))?;
        if bytes.len() > LARGEST_MIB << 20 {
            return Err(ErrorCode::InvalidInput
                .because(format!("The image is larger than {LARGEST_MIB} MiB. Scale it down.")));
        }
        media_type(&bytes)?;
        let id = ImageId(Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect());
        self.store.put_image(&id, bytes).await?;
        Ok(id)
    }

    pub(crate) async fn image(&self, id: &ImageId) -> Result<Image> {
        let bytes = self.store.image(id).await?;
        Ok(Image { media_type: media_type(&bytes)?.to_owned(), data: BASE64_STANDARD.encode(bytes) })
    }
}

fn media_type(bytes: &[u8]) -> Result<&'static str> {
    let found = infer::get(bytes).map(|kind| kind.mime_type()).filter(|found| MEDIA_TYPES.contains(found));
    found.ok_or_else(|| ErrorCode::InvalidInput.because("That file is not a PNG, JPEG, GIF or WebP image."))
}
