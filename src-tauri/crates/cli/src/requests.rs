//! Requests in a terminal: `inbox`, `answer`, and answering on the spot while something is followed.

use std::io::IsTerminal;

use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};
use troupe_protocol::method::{RequestAnswer, RequestList};
use troupe_protocol::{Answer, Ask, ErrorCode, Event, Reach, Request, RequestId, Result, Tool};

use crate::Terminal;
use crate::output::{Exit, indented, progress, word};

/// The pending requests of what is being followed. At a terminal they are asked one at a time.
#[derive(Default)]
pub struct Desk {
    pending: Vec<Request>,
    /// Opened only once there is something to ask, so that a background job is not stopped for reading.
    keyboard: Option<Lines<BufReader<Stdin>>>,
}

impl Terminal {
    pub async fn inbox(&mut self) -> Result<Exit> {
        let inbox = self.client.call(RequestList {}).await?;
        Ok(self.output.result(&inbox, || match inbox.requests.as_slice() {
            [] => "Nothing needs you.".to_owned(),
            requests => {
                requests.iter().map(|request| describe(request) + &how_to_answer(request) + "\n\n").collect()
            }
        }))
    }

    pub async fn answer(&mut self, request: &str, words: Vec<String>) -> Result<Exit> {
        let request = RequestId::from(request);
        let pending = self
            .client
            .call(RequestList {})
            .await?
            .requests
            .into_iter()
            .find(|pending| pending.id == request);
        let answer = match (pending.map(|pending| pending.ask), parse_answer(words.clone())) {
            // A question may well have "allow" or "always" among its options.
            (Some(Ask::Question { .. }), Answer::Allow | Answer::Always { .. }) => reply(words),
            (_, answer) => answer,
        };
        let params = RequestAnswer { request, answer };
        self.client.call(params.clone()).await?;
        Ok(self.output.result(&params, || "Answered.".to_owned()))
    }

    /// The next event, while also taking answers from the keyboard.
    pub async fn attend(&mut self, desk: &mut Desk) -> Result<Event> {
        loop {
            let line = tokio::select! {
                event = self.client.next_event() => return event,
                Some(line) = desk.typed_line() => line,
            };
            let Some(request) = desk.pending.first().filter(|_| !line.trim().is_empty()) else { continue };
            let answer = match (&request.ask, line.trim().to_lowercase().as_str()) {
                (Ask::Question { questions }, _) => {
                    reply(line.splitn(questions.len(), ';').map(|part| part.trim().to_owned()))
                }
                (_, "y" | "yes" | "allow") => Answer::Allow,
                (_, "a" | "always") => Answer::Always { reach: Reach::Session },
                (_, "n" | "no" | "deny") => Answer::Deny { note: None },
                _ => Answer::Deny { note: Some(line.trim().to_owned()) },
            };
            match self.client.call(RequestAnswer { request: request.id.clone(), answer }).await {
                Err(error) if error.code == ErrorCode::HostUnreachable => return Err(error),
                Err(error) => progress(&error.message),
                Ok(()) => {}
            }
        }
    }
}

impl Desk {
    pub fn show(&mut self, requests: Vec<Request>) {
        let is_interactive = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        let at_once = if is_interactive { 1 } else { usize::MAX };
        let was_shown =
            |request: &Request| self.pending.iter().take(at_once).any(|shown| shown.id == request.id);
        for request in requests.iter().take(at_once).filter(|request| !was_shown(request)) {
            let question = match &request.ask {
                _ if !is_interactive => how_to_answer(request),
                Ask::Question { questions } if questions.len() > 1 => {
                    "Your answers, separated by `;`:".to_owned()
                }
                Ask::Question { .. } => "Your answer:".to_owned(),
                _ if request.always.is_some() => {
                    "Allow? Type y, a for always in this session, n, or a note to deny it with:".to_owned()
                }
                _ => "Allow? Type y, n, or a note to deny it with:".to_owned(),
            };
            // What was typed before a request could be seen must not answer it.
            #[cfg(unix)]
            if is_interactive {
                let _ = rustix::termios::tcflush(std::io::stdin(), rustix::termios::QueueSelector::IFlush);
            }
            progress(&format!("\n{}{question}", describe(request)));
        }

        if is_interactive && !requests.is_empty() {
            self.keyboard.get_or_insert_with(|| BufReader::new(tokio::io::stdin()).lines());
        }
        self.pending = requests;
    }

    async fn typed_line(&mut self) -> Option<String> {
        let line = self.keyboard.as_mut()?.next_line().await.ok().flatten();
        if line.is_none() {
            self.keyboard = None;
            self.pending.first().inspect(|request| progress(&how_to_answer(request)));
        }
        line
    }
}

fn parse_answer(words: Vec<String>) -> Answer {
    match words.split_first() {
        Some((first, [])) if first.eq_ignore_ascii_case("allow") => Answer::Allow,
        Some((first, reach))
            if first.eq_ignore_ascii_case("always")
                && let Some(reach) = parse_reach(reach) =>
        {
            Answer::Always { reach }
        }
        Some((first, note)) if first.eq_ignore_ascii_case("deny") => {
            Answer::Deny { note: Some(note.join(" ")).filter(|note| !note.is_empty()) }
        }
        _ => reply(words),
    }
}

fn reply(answers: impl IntoIterator<Item = String>) -> Answer {
    Answer::Reply { answers: answers.into_iter().map(|answer| vec![answer]).collect() }
}

fn parse_reach(words: &[String]) -> Option<Reach> {
    match words {
        [] => Some(Reach::Session),
        [word] => serde_json::from_value(word.to_lowercase().into()).ok(),
        _ => None,
    }
}

fn describe(request: &Request) -> String {
    let engine = request.engine.as_ref().map(ToString::to_string).unwrap_or_default();
    let what = match &request.ask {
        Ask::Permission { tool, reason } => {
            let details =
                [Some(exactly(tool)), reason.clone()].into_iter().flatten().map(|text| indented(&text));
            format!(
                "{engine} asks to use {} ({}):\n{}",
                tool.name,
                word(tool.kind),
                details.collect::<String>()
            )
        }
        Ask::Question { questions } => {
            questions.iter().fold(format!("{engine} asks:\n"), |text, question| {
                let options = question
                    .options
                    .iter()
                    .map(|option| format!("\n- {}: {}", option.label, option.description));
                text + &indented(&(question.text.clone() + &options.collect::<String>()))
            })
        }
        Ask::Proposal { text } => format!("{engine} proposes this plan:\n{}", indented(text)),
        Ask::Plan => format!("A plan waits to be confirmed. Read it with `troupe show {}`.\n", request.id),
    };
    format!("{}  {}\n{what}", request.id, request.title)
}

fn exactly(tool: &Tool) -> String {
    let mut text = match tool.changes.as_slice() {
        [] => tool.subject.clone(),
        changes => changes
            .iter()
            .map(|change| {
                format!("{} {}\n{}\n", word(change.kind), change.path.display(), change.diff.trim_end())
            })
            .collect(),
    };
    if !tool.input.is_null() {
        text += &format!("\n{}", tool.input);
    }
    text
}

fn how_to_answer(request: &Request) -> String {
    let choices = match request.ask {
        Ask::Question { .. } => "TEXT",
        _ if request.always.is_some() => "allow|always|deny",
        _ => "allow|deny",
    };
    format!("Answer with `troupe answer {} {choices}`.", request.id)
}
