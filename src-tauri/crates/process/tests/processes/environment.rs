use std::path::Path;

use crate::support::environment;

trials![a_noisy_login_shell_only_adds_to_the_environment, a_broken_login_shell_changes_nothing];

async fn a_noisy_login_shell_only_adds_to_the_environment() {
    let home = tempfile::tempdir().unwrap();
    let profile = "echo NOISE=1; echo oops >&2; read answer; sleep 600 &
        export PATH=/from/profile:$PATH KEPT=shell ADDED='two\nlines=2'";
    std::fs::write(home.path().join(".profile"), profile).unwrap();

    let own = environment().with("HOME", home.path()).with("SHELL", "/bin/sh").with("KEPT", "own");
    let completed = own.with("PATH", "/own:/usr/bin").completed_by_login_shell().await;

    assert_eq!(completed.get("KEPT").unwrap(), "own");
    assert_eq!(completed.get("ADDED").unwrap(), "two\nlines=2");
    assert_eq!((completed.get("NOISE"), completed.get("PWD")), (None, None));
    assert!(completed.get("PATH").unwrap().to_str().unwrap().starts_with("/own:/usr/bin:/from/profile"));
    assert_eq!(completed.find("env", Path::new("/")).unwrap(), Path::new("/usr/bin/env"));
}

async fn a_broken_login_shell_changes_nothing() {
    for shell in ["/no/such/shell", "false"] {
        let own = environment().with("SHELL", shell);
        assert!(own.clone().completed_by_login_shell().await.vars().eq(own.vars()));
    }
}
