//! The commands that are known to only read.

pub fn only_reads(words: &[String]) -> bool {
    let Some((program, arguments)) = words.split_first() else { return false };
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();

    match (program.as_str(), arguments.as_slice()) {
        ("cd", [folder]) => !folder.starts_with('-'),
        (
            "basename" | "cat" | "cut" | "dirname" | "du" | "echo" | "head" | "ls" | "nl" | "pwd" | "stat"
            | "tail" | "tr" | "true" | "wc" | "which",
            _,
        ) => true,
        // Besides those that write or run something, options that follow links are left out.
        ("grep", _) => lacks(&arguments, &["--dereference-recursive"], "R"),
        ("rg", _) => lacks(&arguments, &["--pre", "--hostname-bin", "--search-zip", "--follow"], "zL"),
        ("sort", _) => lacks(&arguments, &["--output", "--compress-program", "--temporary-directory"], "oT"),
        ("uniq", _) => arguments.iter().all(|argument| ["-c", "-d", "-u", "-i"].contains(argument)),
        ("find", _) => !arguments.iter().any(|word| {
            ["-exec", "-ok", "-delete", "-fprint", "-fls", "-L", "-follow"]
                .iter()
                .any(|action| word.starts_with(action))
        }),
        ("sed", ["-n", script, files @ ..]) => {
            let lines = script.strip_suffix('p');
            lines.is_some_and(|lines| {
                lines.chars().all(|letter| letter.is_ascii_digit() || ",$".contains(letter))
            }) && files.iter().all(|file| !file.starts_with('-'))
        }
        ("git", ["--no-pager", rest @ ..] | rest) => git_only_reads(rest),
        _ => false,
    }
}

fn git_only_reads(arguments: &[&str]) -> bool {
    match arguments {
        ["branch"] | ["branch", "--show-current" | "--list" | "-a"] => true,
        ["blame" | "log" | "ls-files" | "ls-tree" | "rev-parse" | "show" | "status", rest @ ..] => {
            lacks(rest, &["--output", "--ext-diff", "--open-files-in-pager"], "O")
        }
        _ => false,
    }
}

/// Long options may be abbreviated, and short ones may be run together.
fn lacks(arguments: &[&str], long: &[&str], short: &str) -> bool {
    !arguments.iter().any(|argument| match argument.split('=').next().unwrap_or_default() {
        "--" => false,
        name if name.starts_with("--") => long.iter().any(|option| option.starts_with(name)),
        name => name.starts_with('-') && name.contains(|letter| short.contains(letter)),
    })
}
