//! What is too large for a row: whole tool outputs, and images.

use std::io::ErrorKind;
use std::path::PathBuf;

use tokio::fs;
use troupe_protocol::{ErrorCode, ImageId, Result, SessionId};

use crate::{Store, failed};

const IMAGES: &str = "images";

impl Store {
    /// Keeps the whole text of an item whose row has only its start.
    pub async fn put_blob(&self, session: &SessionId, position: u32, text: String) -> Result<()> {
        fs::write(self.folder(session.as_str()).await?.join(position.to_string()), text).await.map_err(failed)
    }

    pub(crate) async fn blob(&self, session: &SessionId, position: u32) -> Result<String> {
        fs::read_to_string(self.blobs.join(session.as_str()).join(position.to_string())).await.map_err(failed)
    }

    pub async fn copy_blobs(&self, from: &SessionId, to: &SessionId) -> Result<()> {
        let mut blobs = match fs::read_dir(self.blobs.join(from.as_str())).await {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            blobs => blobs.map_err(failed)?,
        };
        let folder = self.folder(to.as_str()).await?;
        while let Some(blob) = blobs.next_entry().await.map_err(failed)? {
            fs::copy(blob.path(), folder.join(blob.file_name())).await.map_err(failed)?;
        }
        Ok(())
    }

    pub async fn put_image(&self, id: &ImageId, bytes: Vec<u8>) -> Result<()> {
        fs::write(self.folder(IMAGES).await?.join(id.as_str()), bytes).await.map_err(failed)
    }

    pub async fn image(&self, id: &ImageId) -> Result<Vec<u8>> {
        let path = self.blobs.join(IMAGES).join(id.as_str());
        if !id.as_str().chars().all(|letter| letter.is_ascii_hexdigit()) || !path.is_file() {
            return Err(ErrorCode::NotFound.because(format!("There is no image \"{id}\". Attach it again.")));
        }
        fs::read(path).await.map_err(failed)
    }

    async fn folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.blobs.join(name);
        fs::create_dir_all(&folder).await.map_err(failed)?;
        Ok(folder)
    }
}
