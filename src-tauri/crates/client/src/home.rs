//! The data folder, and the two files in it by which one host claims it and clients find that host.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use troupe_protocol::{Error, ErrorCode, Result};

#[derive(Debug, Clone)]
pub struct Home(PathBuf);

/// Where a host listens, and a credential that it accepts until it exits.
#[derive(Clone, Serialize, Deserialize)]
pub struct Address {
    pub url: String,
    pub credential: String,
}

/// The right to be the folder's host. The system takes it back when the process ends, however it ends.
pub struct Claim {
    home: Home,
    _lock: File,
}

impl Home {
    pub fn locate() -> Result<Self> {
        let path = match std::env::var_os("TROUPE_HOME").filter(|path| !path.is_empty()) {
            Some(path) => std::path::absolute(path).ok(),
            None => dirs::data_local_dir().map(|folder| folder.join("troupe")),
        };
        path.map(Self)
            .ok_or_else(|| ErrorCode::Storage.because("There is no data folder. Set TROUPE_HOME to one."))
    }

    pub fn at(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Creates the folder, for its owner only.
    pub fn create(&self) -> Result<()> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.0).map_err(|error| self.unusable(error))
    }

    /// Absent if another host has the folder.
    pub fn claim(&self) -> Result<Option<Claim>> {
        self.create()?;
        let lock = File::create(self.lock_file()).map_err(|error| self.unusable(error))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(Claim { home: self.clone(), _lock: lock })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(self.unusable(error)),
        }
    }

    pub fn has_host(&self) -> bool {
        File::open(self.lock_file())
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// The address that was announced last, by a host that may be gone.
    pub fn last_address(&self) -> Option<Address> {
        serde_json::from_slice(&fs::read(self.address_file()).ok()?).ok()
    }

    fn lock_file(&self) -> PathBuf {
        self.0.join("host.lock")
    }

    fn address_file(&self) -> PathBuf {
        self.0.join("host.json")
    }

    fn unusable(&self, error: io::Error) -> Error {
        let folder = self.0.display();
        ErrorCode::Storage.because(format!(
            "The data folder {folder} cannot be used: {error}. Mend it, or set TROUPE_HOME."
        ))
    }
}

impl Claim {
    pub fn announce(&self, address: &Address) -> Result<()> {
        let write = || {
            // A temporary file is readable by its owner only, and appears whole or not at all.
            let mut file = tempfile::NamedTempFile::new_in(self.home.path())?;
            file.write_all(&serde_json::to_vec(address)?)?;
            file.persist(self.home.address_file())?;
            io::Result::Ok(())
        };
        write().map_err(|error| self.home.unusable(error))
    }
}
