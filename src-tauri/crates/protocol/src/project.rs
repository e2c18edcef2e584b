//! Projects, and the folders that they are picked from.

use std::path::PathBuf;

wire! {
    pub struct Project {
        /// Canonical, and the project's identity.
        pub path: PathBuf,
        pub name: String,
    }

    pub struct Folder {
        pub path: PathBuf,
        pub name: String,
        pub is_repository: bool,
    }
}
