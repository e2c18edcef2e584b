//! Splits a shell command line into its commands, when what will run can be read off the text.

use troupe_protocol::Argv;

const HARMLESS_REDIRECTIONS: [&str; 3] = ["2>&1", "2>/dev/null", ">/dev/null"];
const SEPARATORS: [&str; 5] = ["&&", "||", "|", ";", "\n"];

/// Absent if the line expands, substitutes, redirects, groups or backgrounds anything.
pub fn simple_commands(line: &str) -> Option<Vec<Argv>> {
    let mut commands = vec![String::new()];
    let mut quote = None;
    let mut rest = line;

    while let Some(letter) = rest.chars().next() {
        let command = commands.last_mut()?;
        let starts_word = command.is_empty() || command.ends_with([' ', '\t']);
        if quote.is_none() {
            if let Some(after) = SEPARATORS.iter().find_map(|separator| rest.strip_prefix(separator)) {
                commands.push(String::new());
                rest = after;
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
            (None, '<' | '>' | '(' | ')' | '{' | '}' | '&' | '#' | '!') => return None,
            (None, '~') if starts_word || command.ends_with('=') => return None,
            // A pattern could expand to an option or to `..`, unless a plain name starts its word.
            (None, '*' | '?' | '[') if !starts_with_plain_name(command) => return None,
            _ => {}
        }
        command.push(letter);
        rest = &rest[letter.len_utf8()..];
    }

    let commands = commands.iter().filter(|command| !command.trim().is_empty());
    let commands: Vec<Argv> =
        commands.map(|command| shell_words::split(command).ok()).collect::<Option<_>>()?;
    (!commands.is_empty()).then_some(commands)
}

fn starts_with_plain_name(command: &str) -> bool {
    let word = command.rsplit([' ', '\t']).next().unwrap_or_default();
    word.starts_with(char::is_alphanumeric) && !word.contains(['\'', '"']) && !word.contains("/.")
}
