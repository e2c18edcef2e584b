//! What this machine offers: the user's environment, git and the fence. Each is found on first use.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tokio::sync::OnceCell;
use troupe_git::{Git, GitError, Repository};
use troupe_process::{Environment, Fence};
use troupe_protocol::{Access, ErrorCode, Prerequisite, Result};

use crate::engines::SECRET_PREFIX;
use crate::{Host, blocking, locked};

#[derive(Default)]
pub struct Machine {
    /// The host's own, and the same without the secrets that are meant for one engine each.
    environments: OnceCell<(Environment, Environment)>,
    git: OnceCell<Git>,
    fence: Mutex<Option<Prerequisite>>,
}

impl Host {
    /// What child processes start from.
    pub(crate) async fn environment(&self) -> &Environment {
        &self.environments().await.1
    }

    pub(crate) async fn own_variable(&self, name: &str) -> Option<String> {
        Some(self.environments().await.0.get(name)?.to_str()?.to_owned())
    }

    async fn environments(&self) -> &(Environment, Environment) {
        let read = async || {
            let own = Environment::of_login_shell().await;
            let shared = own.vars().filter(|(name, _)| !name.to_string_lossy().starts_with(SECRET_PREFIX));
            let shared = Environment::default().with_all(shared);
            (own, shared)
        };
        self.machine.environments.get_or_init(read).await
    }

    async fn git(&self) -> Result<&Git> {
        let find = async || {
            let environment = self.environment().await;
            let missing =
                || ErrorCode::Git.because("git is not installed, and team runs need it. Install git.");
            Ok(Git::new(environment.find("git", &self.folder).ok_or_else(missing)?, environment.vars()))
        };
        self.machine.git.get_or_try_init(find).await
    }

    pub(crate) async fn repository(&self, project: &Path) -> Result<Repository> {
        let (git, project) = (self.git().await?.clone(), project.to_owned());
        blocking(move || Repository::open(&git, &project)).await
    }

    /// Does blocking work on a project's repository.
    pub(crate) async fn in_repository<T: Send + 'static>(
        &self,
        project: &Path,
        work: impl FnOnce(Repository) -> std::result::Result<T, GitError> + Send + 'static,
    ) -> Result<T> {
        let repository = self.repository(project).await?;
        blocking(move || work(repository)).await
    }

    pub(crate) async fn git_status(&self) -> Prerequisite {
        let version = async {
            let git = self.git().await?.clone();
            blocking(move || git.version()).await
        };
        prerequisite(version.await.map_err(|error| error.message))
    }

    /// Once a fence has worked it is always asked for, so a later fault fails a start and never unfences it.
    pub(crate) async fn fence_status(&self) -> Prerequisite {
        if let Some(working) = locked(&self.machine.fence).clone() {
            return working;
        }
        let status = prerequisite(Fence::probe(self.environment().await).await);
        if status.available {
            *locked(&self.machine.fence) = Some(status.clone());
        }
        status
    }

    /// Guards the project, its repository and the data folder. Absent where this machine has no fence.
    pub(crate) async fn fence(
        &self,
        project: &Path,
        worktree: Option<(&Path, Access)>,
    ) -> Result<Option<Fence>> {
        if !self.fence_status().await.available {
            return Ok(None);
        }
        let mut read_only: Vec<PathBuf> =
            match self.in_repository(project, |repository| repository.folders()).await {
                Err(error) if error.code == ErrorCode::NotARepository => Vec::new(),
                folders => folders?,
            };
        read_only.retain(|folder| !folder.starts_with(&self.folder));
        read_only.push(project.to_owned());

        let mut fence = Fence { read_only, hidden: vec![self.folder.clone()], writable: Vec::new() };
        match worktree {
            Some((path, Access::ReadOnly)) => fence.read_only.push(path.to_owned()),
            Some((path, Access::Write)) => {
                fence.writable.push(path.to_owned());
                fence.read_only.push(path.join(".git"));
            }
            None => {}
        }
        Ok(Some(fence))
    }
}

pub fn prerequisite(found: std::result::Result<String, String>) -> Prerequisite {
    Prerequisite { available: found.is_ok(), detail: found.unwrap_or_else(|problem| problem) }
}
