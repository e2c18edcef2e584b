//! Plays the host's part in one conversation.

use std::path::{Path, PathBuf};

use tokio::time::timeout;
use troupe_engines::{Command, Driver, History, Kind, Launch, Prompt, Settings, TurnEnd, Update};
use troupe_process::Environment;
use troupe_protocol::{Access, Answer, Approval, Ask, Billing, ItemBody, Notice, Tool};
use troupe_stage::{Builder, Engine, Stage};
use troupe_system::PATIENCE;

pub struct Desk {
    pub stage: Stage,
    pub engine: Engine,
}

pub struct Talk {
    driver: Driver,
    /// The updates since the last prompt.
    pub seen: Vec<Update>,
    pub id: Option<String>,
}

impl Desk {
    pub async fn new(engine: Engine, builder: Builder) -> Self {
        Self { stage: builder.only(engine).start().await.unwrap(), engine }
    }

    pub fn launch(&self) -> Launch {
        Launch {
            access: Access::Write,
            approval: Approval::Ask,
            ..Launch::reading(self.stage.project().into())
        }
    }

    pub fn talk(&self) -> Talk {
        self.start(self.launch())
    }

    pub fn start(&self, launch: Launch) -> Talk {
        let (kind, program, environment) = self.engine();
        let (id, settings) = (launch.resume.clone(), Settings::default());
        Talk {
            driver: troupe_engines::start(kind, program, &settings, &environment, launch),
            seen: Vec::new(),
            id,
        }
    }

    pub async fn history(&self, project: &Path) -> Box<dyn History> {
        let (kind, program, environment) = self.engine();
        troupe_engines::history(kind, program, &Settings::default(), &environment, project.into())
            .await
            .unwrap()
    }

    pub async fn billing(&self, variables: &[(&str, &str)]) -> Option<Billing> {
        let (kind, _, environment) = self.engine();
        let environment = environment.with_all(variables.iter().copied());
        troupe_engines::inspect(kind, &Settings::default(), &environment).await.billing
    }

    /// A path from the project, or from the home folder after `~/`.
    pub fn path(&self, name: &str) -> PathBuf {
        match name.strip_prefix("~/") {
            Some(name) => self.stage.root().join("home").join(name),
            None => self.stage.project().join(name),
        }
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn last_request(&self) -> String {
        self.stage.model.calls().pop().unwrap().text
    }

    fn engine(&self) -> (Kind, PathBuf, Environment) {
        let kind = Kind::from_id(&self.engine.id().into()).unwrap();
        (kind, self.engine.id().into(), Environment::default().with_all(self.stage.variables()))
    }
}

impl Talk {
    pub fn send(&self, command: Command) {
        self.driver.send(command);
    }

    pub fn prompt(&mut self, prompt: impl Into<Prompt>) {
        self.seen.clear();
        self.send(Command::Prompt(prompt.into()));
    }

    pub async fn until<T>(&mut self, pick: impl Fn(&Update) -> Option<T>) -> T {
        loop {
            let next = timeout(PATIENCE, self.driver.next()).await.ok().flatten();
            let update = next.unwrap_or_else(|| panic!("nothing more came after {:#?}", self.seen));
            if let Update::Resumable(id) = &update {
                self.id = Some(id.clone());
            }
            let picked = pick(&update);
            let is_over = matches!(update, Update::TurnEnded { .. });
            self.seen.push(update);
            match picked {
                Some(picked) => return picked,
                None => assert!(!is_over, "the turn ended first: {:#?}", self.seen),
            }
        }
    }

    /// Waits for the next ask and gives it this answer, if any.
    pub async fn asked(&mut self, answer: Option<Answer>) -> Ask {
        let (ask, content) = self.ask_or_end().await.unwrap_or_else(|_| panic!("no ask: {:#?}", self.seen));
        if let Some(answer) = answer {
            self.send(Command::Answer { ask, answer });
        }
        content
    }

    /// Allows all that is asked.
    pub async fn end(&mut self) -> TurnEnd {
        loop {
            match self.ask_or_end().await {
                Ok((ask, _)) => self.send(Command::Answer { ask, answer: Answer::Allow }),
                Err(end) => return end,
            }
        }
    }

    pub async fn completes(&mut self) {
        assert_eq!(self.end().await, TurnEnd::Completed, "{:#?}", self.seen);
    }

    pub async fn turn(&mut self, prompt: impl Into<Prompt>) {
        self.prompt(prompt);
        self.completes().await;
    }

    /// Gives the id to resume.
    pub async fn stop(self) -> Option<String> {
        self.driver.stop().await;
        self.id
    }

    pub fn permissions(&self) -> Vec<&Tool> {
        let asked = self.seen.iter().filter_map(|update| match update {
            Update::Ask { content: Ask::Permission { tool, .. }, .. } => Some(tool),
            _ => None,
        });
        asked.collect()
    }

    /// Those that were closed, with their output.
    pub fn tools(&self) -> Vec<(&Tool, &str)> {
        let closed = self.seen.iter().filter_map(|update| match update {
            Update::Close { body: Some(ItemBody::Tool { tool }), text, .. } => {
                Some((tool, text.as_deref().unwrap_or_default()))
            }
            _ => None,
        });
        closed.collect()
    }

    pub fn opened(&self) -> Vec<&ItemBody> {
        let opened = self.seen.iter().filter_map(|update| match update {
            Update::Open { body, .. } => Some(body),
            _ => None,
        });
        opened.collect()
    }

    pub fn has_notice(&self, notice: Notice) -> bool {
        self.opened().contains(&&ItemBody::Notice { notice })
    }

    async fn ask_or_end(&mut self) -> Result<(String, Ask), TurnEnd> {
        self.until(|update| match update {
            Update::Ask { ask, content, .. } => Some(Ok((ask.clone(), content.clone()))),
            Update::TurnEnded { end, .. } => Some(Err(end.clone())),
            _ => None,
        })
        .await
    }
}
