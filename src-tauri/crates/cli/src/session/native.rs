//! Commands that copy sessions: `fork`, `import` and `native`.

use troupe_protocol::method::{NativeImport, NativeList, SessionExport, SessionFork};
use troupe_protocol::{EngineId, NativeSession, Result, SessionId};

use crate::Terminal;
use crate::output::{Exit, progress, table};

impl Terminal {
    pub async fn fork(&mut self, session: SessionId) -> Result<Exit> {
        let copy = self.client.call(SessionFork { session }).await?.id;
        let document = self.document(&copy).await?;
        Ok(self.output.result(&document, || copy.to_string()))
    }

    pub async fn native_command(&mut self, session: SessionId) -> Result<Exit> {
        let command = self.client.call(SessionExport { session }).await?;
        Ok(self.output.result(&command, || command.line.clone()))
    }

    pub async fn list_native(&mut self, engine: Option<EngineId>) -> Result<Exit> {
        let listed = self.client.call(NativeList { project: self.project.clone(), engine }).await?;
        let row = |native: &NativeSession| {
            let here = native.session.as_ref().map_or("new", SessionId::as_str);
            [native.engine.as_str(), &native.id, here, &native.title].map(String::from).to_vec()
        };
        self.output.result(&listed, || match listed.sessions.as_slice() {
            [] => "The engines have no session in this folder.".to_owned(),
            sessions => table(sessions.iter().map(row)),
        });
        Ok(report(&listed.problems))
    }

    pub async fn import(&mut self, engine: Option<EngineId>, ids: Vec<String>) -> Result<Exit> {
        let ids = Some(ids).filter(|ids| !ids.is_empty());
        let imported = self.client.call(NativeImport { project: self.project.clone(), engine, ids }).await?;
        self.output.result(&imported, || match imported.sessions.as_slice() {
            [] => "There is nothing new to import.".to_owned(),
            sessions => table(
                sessions
                    .iter()
                    .map(|new| vec![new.id.to_string(), new.engine.to_string(), new.title.clone()]),
            ),
        });
        Ok(report(&imported.problems))
    }
}

fn report(problems: &[String]) -> Exit {
    problems.iter().for_each(|problem| progress(&format!("error: {problem}")));
    if problems.is_empty() { Exit::Done } else { Exit::Failed }
}
