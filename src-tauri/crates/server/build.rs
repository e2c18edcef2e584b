//! Builds the UI in a copy under `OUT_DIR`, so that cargo alone makes a whole program and the checkout stays clean.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const PRODUCTS: [&str; 2] = ["node_modules", "dist"];

fn main() -> io::Result<()> {
    let variable = |name| env::var_os(name).map(PathBuf::from).ok_or(io::ErrorKind::NotFound);
    let source = variable("CARGO_MANIFEST_DIR")?.join("../../../ui");
    let copy = variable("OUT_DIR")?.join("ui");

    let installed = copy.join("node_modules/.installed-lock.json");
    fs::create_dir_all(&copy)?;
    for old in sources(&copy)? {
        if old.is_dir() { fs::remove_dir_all(old) } else { fs::remove_file(old) }?;
    }
    for path in sources(&source)? {
        println!("cargo::rerun-if-changed={}", path.display());
        copy_into(&path, &copy)?;
    }

    let lock = fs::read(copy.join("package-lock.json"))?;
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(&copy, &["ci", "--include=dev", "--ignore-scripts"])?;
        fs::write(installed, lock)?;
    }
    npm(&copy, &["run", "build"])
}

fn sources(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let paths =
        fs::read_dir(folder)?.map(|entry| entry.map(|entry| entry.path())).collect::<io::Result<Vec<_>>>()?;
    Ok(paths.into_iter().filter(|path| !PRODUCTS.iter().any(|product| path.ends_with(product))).collect())
}

fn copy_into(path: &Path, folder: &Path) -> io::Result<()> {
    let target = folder.join(path.file_name().unwrap_or_default());
    if !path.is_dir() {
        return fs::copy(path, target).map(drop);
    }
    fs::create_dir(&target)?;
    sources(path)?.iter().try_for_each(|child| copy_into(child, &target))
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let missing = |error| {
        io::Error::other(format!("npm could not be run ({error}). Install Node.js, or run ./dev run."))
    };
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    match Command::new(program).args(arguments).current_dir(folder).status().map_err(missing)? {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(format!("`npm {}` failed with {status}", arguments.join(" ")))),
    }
}
