//! Splits a shell command line into its commands, when what will run can be read off the text.

use troupe_protocol::Argv;

const HARMLESS_REDIRECTIONS: [&str; 3] = ["2>&1", "2>/dev/null", ">/dev/null"];
const SEPARATORS: [&str; 5] = ["&&", "||", "|", ";", "\n"];

pub struct SimpleCommand {
    pub words: Argv,
    /// What it does may then depend on the command before it, as with `sh` or `xargs`.
    pub reads_a_pipe: bool,
}

/// Absent if the line expands, substitutes, redirects, groups or backgrounds anything.
pub fn simple_commands(line: &str) -> Option<Vec<SimpleCommand>> {
    let mut commands = vec![(String::new(), false)];
    let mut quote = None;
    let mut rest = line;

    while let Some(letter) = rest.chars().next() {
        let (command, reads_a_pipe) = commands.last_mut()?;
        let starts_word = command.is_empty() || command.ends_with([' ', '\t']);
        if quote.is_none() {
            if let Some(separator) = SEPARATORS.iter().find(|separator| rest.starts_with(**separator)) {
                // A pipe may go on after a line break.
                let is_piped = *separator == "|" || (*reads_a_pipe && command.trim().is_empty());
                commands.push((String::new(), is_piped));
                rest = &rest[separator.len()..];
                continue;
            }
            if let Some(after) = HARMLESS_REDIRECTIONS.iter().find_map(|harmless| rest.strip_prefix(harmless))
                && starts_word
                && after.chars().next().is_none_or(|next| " \n;|&".contains(next))
            {
                rest = after;
                continue;
            }
        }

        match (quote, letter) {
            (Some(opening), _) if letter == opening => quote = None,
            (Some('\''), _) => {}
            (Some(_), '\\') if !rest[1..].starts_with(['"', '\\', '\n']) => {}
            (_, '$' | '`' | '\\') => return None,
            (None, '\'' | '"') => quote = Some(letter),
            (None, '<' | '>' | '(' | ')' | '{' | '}' | '&' | '#' | '!' | '*' | '?' | '[') => return None,
            (None, '~') if starts_word || command.ends_with('=') => return None,
            _ => {}
        }
        command.push(letter);
        rest = &rest[letter.len_utf8()..];
    }

    let split = |(text, reads_a_pipe): (String, bool)| {
        Some(SimpleCommand { words: shell_words::split(&text).ok()?, reads_a_pipe })
    };
    let commands = commands.into_iter().filter(|(text, _)| !text.trim().is_empty());
    commands.map(split).collect::<Option<Vec<_>>>().filter(|commands| !commands.is_empty())
}
