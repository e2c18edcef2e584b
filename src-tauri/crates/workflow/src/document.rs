//! Reads the JSON documents that people and engines write, with errors that say where and what.

use serde::de::DeserializeOwned;
use troupe_protocol::Report;

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let mut json = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    let value = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        let cause = with_suggestion(error.inner().to_string());
        match error.path().to_string().as_str() {
            "." | "?" => cause,
            path => format!("{path}: {cause}"),
        }
    })?;
    json.end().map_err(|error| error.to_string())?;
    Ok(value)
}

/// Ends serde's "unknown field `x`, expected one of `a`, `b`" with the nearest of those names, if one is near.
pub fn with_suggestion(message: String) -> String {
    let Some(start) = message.find("unknown field `").or_else(|| message.find("unknown variant `")) else {
        return message;
    };
    let mut quoted = message[start..].lines().next().unwrap_or_default().split('`').skip(1).step_by(2);
    let unknown = quoted.next().unwrap_or_default().to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&unknown, name);
    match quoted
        .filter(|name| likeness(name) > 0.6)
        .max_by(|left, right| likeness(left).total_cmp(&likeness(right)))
    {
        Some(nearest) => format!("{}. Did you mean `{nearest}`?", message.trim_end_matches('.')),
        None => message,
    }
}

/// The document at the end of an engine's message.
pub fn parse_reply<T: DeserializeOwned>(reply: &str) -> Result<T, String> {
    parse(last_block(reply).ok_or("the reply has no fenced JSON block")?)
}

/// A worker need not end with a report: without one, its message is the summary. But one that tried and
/// cannot be read may be saying that it failed.
pub fn parse_report(reply: &str) -> Result<Report, String> {
    let ends_the_reply =
        |block: &str| reply.trim_end().trim_end_matches('`').trim_end().ends_with(block.trim_end());
    let is_report = |block: &&str| {
        block.contains("\"status\"") && (block.contains("\"summary\"") || ends_the_reply(block))
    };
    let report: Report = last_block(reply).filter(is_report).map(parse).transpose()?.unwrap_or_default();
    Ok(match report.summary.trim() {
        "" => Report { summary: reply.trim().to_owned(), ..report },
        _ => report,
    })
}

/// The last fenced block that holds a JSON object, or the whole reply if that is one.
fn last_block(reply: &str) -> Option<&str> {
    let is_object = |text: &&str| text.trim_start().starts_with('{');
    let mut last = Some(reply).filter(is_object);
    let mut open = None;
    let mut offset = 0;

    for line in reply.split_inclusive('\n') {
        let ticks = line.trim_start().bytes().take_while(|byte| *byte == b'`').count();
        match open {
            None if ticks >= 3 => open = Some((ticks, offset + line.len())),
            Some((opening, start)) if ticks >= opening && line.trim().len() == ticks => {
                last = Some(&reply[start..offset]).filter(is_object).or(last);
                open = None;
            }
            _ => {}
        }
        offset += line.len();
    }
    open.map(|(_, start)| reply[start..].trim_end().trim_end_matches('`')).filter(is_object).or(last)
}
