//! Every process of a tree holds its stdout, so the end of that pipe shows that none is left.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::net::unix::pipe::OpenOptions;
use tokio::time::timeout;
use troupe_process::{Fence, Spawn, Started};

use crate::support::shell;

trials![
    stopping_or_dropping_ends_even_a_daemon,
    no_process_outlives_a_killed_host,
    dropping_a_run_ends_its_tree,
    a_run_gives_the_exit_code_and_the_end_of_the_output,
    a_background_child_does_not_hold_up_a_run,
    a_run_ends_at_its_limit,
    a_missing_program_or_folder_is_named,
];

const PATIENCE: Duration = Duration::from_secs(60);
/// Prints one byte once a process has left both its session and its parent.
const DAEMON: &str = "(setsid sh -c 'echo; sleep 600' &); sleep 600";
const HOST_FLAG: &str = "--be-host";

fn script(text: &str) -> Spawn {
    shell(text, Path::new("/"))
}

async fn assert_ends(mut pipe: impl AsyncRead + Unpin) {
    timeout(PATIENCE, pipe.read_to_end(&mut Vec::new())).await.expect("a process is left").unwrap();
}

/// A daemon whose output goes to a named pipe, and the reader of that pipe.
fn daemon_with_pipe(folder: &Path) -> (String, impl AsyncRead + Unpin + use<>) {
    let path = folder.join("pipe");
    nix::unistd::mkfifo(&path, nix::sys::stat::Mode::S_IRWXU).unwrap();
    (format!("exec > {}; {DAEMON}", path.display()), OpenOptions::new().open_receiver(path).unwrap())
}

pub fn serve_as_host_if_asked() {
    if let [_, flag, text] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == HOST_FLAG
    {
        tokio::runtime::Runtime::new().unwrap().block_on(script(text).run(PATIENCE * 2)).unwrap();
        std::process::exit(0);
    }
}

async fn stopping_or_dropping_ends_even_a_daemon() {
    for fence in [None, Some(Fence::default())] {
        let start = || Spawn { fence: fence.clone(), ..script(DAEMON) }.start().unwrap();

        let Started { mut tree, mut stdout, .. } = start();
        stdout.read_u8().await.unwrap();
        tree.stop().await.unwrap();
        assert_ends(stdout).await;

        let Started { tree, mut stdout, .. } = start();
        stdout.read_u8().await.unwrap();
        drop(tree);
        assert_ends(stdout).await;
    }
}

async fn no_process_outlives_a_killed_host() {
    let folder = tempfile::tempdir().unwrap();
    let (daemon, mut pipe) = daemon_with_pipe(folder.path());
    let mut host = tokio::process::Command::new(std::env::current_exe().unwrap());
    let mut host = host.args([HOST_FLAG, &daemon]).stdin(Stdio::null()).kill_on_drop(true).spawn().unwrap();

    pipe.read_u8().await.unwrap();
    host.kill().await.unwrap();
    assert_ends(pipe).await;
}

async fn dropping_a_run_ends_its_tree() {
    let folder = tempfile::tempdir().unwrap();
    let (daemon, mut pipe) = daemon_with_pipe(folder.path());
    tokio::select! {
        finished = script(&daemon).run(PATIENCE * 2) => panic!("{finished:?}"),
        began = pipe.read_u8() => began.unwrap(),
    };
    assert_ends(pipe).await;
}

async fn a_run_gives_the_exit_code_and_the_end_of_the_output() {
    let long = script("seq 100000; exit 3").run(PATIENCE).await.unwrap();
    assert_eq!((long.exit_code, long.timed_out, long.output.len()), (Some(3), false, 8192));
    assert!(long.output.ends_with("99999\n100000\n"));

    let killed = script("echo dying >&2; kill -9 0").run(PATIENCE).await.unwrap();
    assert_eq!((killed.exit_code, killed.output.as_str()), (Some(137), "dying\n"));
}

async fn a_background_child_does_not_hold_up_a_run() {
    let finished = script("setsid sleep 600 & cat; echo done").run(PATIENCE).await.unwrap();
    assert_eq!((finished.exit_code, finished.output.as_str()), (Some(0), "done\n"));
}

async fn a_run_ends_at_its_limit() {
    let finished = script("trap '' TERM; sleep 600").run(Duration::from_millis(50)).await.unwrap();
    assert_eq!((finished.exit_code, finished.timed_out), (None, true));
}

async fn a_missing_program_or_folder_is_named() {
    for spawn in
        [Spawn { program: "/no/such".into(), ..script("") }, Spawn { cwd: "/no/such".into(), ..script("") }]
    {
        assert!(spawn.run(PATIENCE).await.unwrap_err().to_string().contains("/no/such"));
    }
}
